"""Remembers which conversation lives where, and resumes those that ended with their server."""
