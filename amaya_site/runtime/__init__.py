"""The processes behind `runbot`."""
