"""Keeps a true picture of the agents: the join, the event sources and the loop."""
