"""What a program leaves behind: records, locations and findings, and what follows from them."""
