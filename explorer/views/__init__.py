"""Views: each turns a trace or a run into scenes."""
