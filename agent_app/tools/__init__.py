"""What the model can do. Each module here is imported, so a function marked `@tool` is all that it takes."""
