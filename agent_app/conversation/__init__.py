"""One turn of conversation, from stored input to reply, with a model or without."""
