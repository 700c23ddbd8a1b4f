"""Will it fit, and will it run? One program on several targets, or several runs."""
