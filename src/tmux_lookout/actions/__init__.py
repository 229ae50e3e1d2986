"""What a user can do to an agent: one verb in each file, for this machine and for others."""
