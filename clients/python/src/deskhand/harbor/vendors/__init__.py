"""A conversation with each vendor's model, through its SDK."""
