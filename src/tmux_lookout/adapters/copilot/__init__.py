"""GitHub Copilot CLI. Its config.json may hold a credential, and is never opened."""
