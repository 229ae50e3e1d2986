"""What several adapters have in common. This is the one package here that is no program."""
