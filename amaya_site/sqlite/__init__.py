"""Django's SQLite backend and a model's `save()`, with less work for each statement."""
