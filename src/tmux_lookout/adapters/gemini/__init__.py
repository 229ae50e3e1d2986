"""Gemini CLI. Its title tells the state, and its chat file or its screen the rest."""
