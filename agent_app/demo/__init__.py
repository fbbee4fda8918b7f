"""Sample data for the `demo` command, made through the same services as real data."""
