"""Shares the budget among moves: descents, restarts, line searches and whatever the tree adds."""
