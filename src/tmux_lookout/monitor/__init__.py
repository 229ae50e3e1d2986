"""Keeps this machine's records true. It knows the adapters only through their contract."""
