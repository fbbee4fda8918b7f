"""Changes to memory that have a receipt and Undo."""
