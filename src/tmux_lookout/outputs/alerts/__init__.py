"""Tells the user that an agent needs them, when they are not looking."""
