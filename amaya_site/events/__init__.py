"""Each user's log of what happened."""
