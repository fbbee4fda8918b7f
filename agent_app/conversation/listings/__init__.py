"""The lists that commands show, and that words can ask for."""
