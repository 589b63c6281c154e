"""The default method: several sources propose points, and a small learnt ranker chooses among them."""
