"""Shares the budget among moves: descents, restarts, line searches and whatever the tree adds."""

from lamcts.portfolio.portfolio import Portfolio

__all__ = ["Portfolio"]
