"""What the source pane shows: the program's files, and the line of each step."""
