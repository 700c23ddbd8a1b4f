"""Pictures, pages and tables. Nothing here needs a widget."""
