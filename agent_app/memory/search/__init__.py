"""One ranked search over messages, facts, summaries and notes, by words and, if a model is set, by meaning."""
