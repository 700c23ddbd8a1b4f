"""The view of `diff`: where the wrong elements lie, and what wrote them."""
