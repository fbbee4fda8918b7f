"""Write tasks and reminders for other programs."""
