def replay(recording, home, process):
    """The toy writes no files."""
