"""Scenes, and the two painters that draw them: matplotlib, and the scripts in static/."""
