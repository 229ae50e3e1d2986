"""The private socket between a watcher and the commands that read from it."""
