"""The use cases on tasks, reminders, routines, contacts, the plan and settings, with their receipts and Undo."""
