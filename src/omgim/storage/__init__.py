"""Writing whole or not at all, the rule on replacing and deleting, and what a run stores."""
