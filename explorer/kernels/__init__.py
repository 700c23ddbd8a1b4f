"""Programs, written against Machine as a user would write them."""
