"""Turns tasks into schedule items, a day at a time, and keeps the items in step with their tasks."""
