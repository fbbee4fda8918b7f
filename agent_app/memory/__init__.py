"""What Amaya remembers: working memory, facts, summaries, and search over them."""
