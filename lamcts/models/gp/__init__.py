"""Our Gaussian process, written on LAPACK because a general framework costs too much per step."""

from lamcts.models.gp.process import GaussianProcess

__all__ = ["GaussianProcess"]
