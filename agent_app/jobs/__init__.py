"""What the queue runs for the conversation, a module for each topic. A capability keeps its own `jobs.py`."""
