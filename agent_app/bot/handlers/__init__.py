"""Commands and buttons. Each module here is imported, so a decorated function is all that it takes."""
