"""The program view: instructions in their pipes."""
