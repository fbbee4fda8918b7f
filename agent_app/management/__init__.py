"""The way in from the command line: running Amaya, chatting, calling a tool, and checking the set-up."""
