"""Big goals, split recursively until each piece can be done directly."""
