"""The use cases on tasks, reminders, the plan and settings, each with its receipt and Undo."""
