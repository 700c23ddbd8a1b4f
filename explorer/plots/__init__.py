"""Pictures: a trace becomes a scene, which matplotlib or the browser then paints."""
