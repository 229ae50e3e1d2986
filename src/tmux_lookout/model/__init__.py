"""The record of an agent, its wording, and finding one by what a user types."""
