"""Surrogates: cheap predictions of the loss, behind one protocol."""

from lamcts.models.surrogate import Posterior, Surrogate

__all__ = ["Posterior", "Surrogate"]
