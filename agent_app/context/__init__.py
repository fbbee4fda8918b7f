"""What the model is told without asking. Each module here is imported, and declares sections of the prompt."""
