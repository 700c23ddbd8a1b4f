"""The instructions, in families. A family has their definitions, and the methods that call them."""
