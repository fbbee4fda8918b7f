"""Background work: the user's file says what is due, and django-q2 wakes a worker for it."""
