"""What each model call cost."""
