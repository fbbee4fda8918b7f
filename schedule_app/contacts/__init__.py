"""Trusted contacts: people who are told when the user does not confirm a task."""
