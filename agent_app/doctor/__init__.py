"""The checks behind the `doctor` command, a module for each service."""
