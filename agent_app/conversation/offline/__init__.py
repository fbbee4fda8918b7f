"""What the conversation can do with no model."""
