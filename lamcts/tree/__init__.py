"""The tree: latent actions split the space, UCB picks a leaf, and a local strategy works there."""

from lamcts.tree.lamcts import LaMCTS

__all__ = ["LaMCTS"]
