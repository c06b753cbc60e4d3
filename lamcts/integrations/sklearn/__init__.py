"""A scikit-learn search over cross-validated settings."""

from lamcts.integrations.sklearn.search import LaMCTSSearchCV

__all__ = ["LaMCTSSearchCV"]
