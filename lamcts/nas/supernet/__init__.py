"""Real networks: train a supernet, search it, and train the winner. Needs the `torch` extra."""

import lazy_loader

from lamcts.extras import require

require("torch", "torch")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
