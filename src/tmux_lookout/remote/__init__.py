"""The agents of other machines, over ssh."""
