"""The labs: controls that set the arguments of a program."""
