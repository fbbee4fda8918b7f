"""The conversation's management commands."""
