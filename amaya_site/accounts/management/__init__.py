"""Replaces Django's `migrate`, which must also reach each user's file."""
