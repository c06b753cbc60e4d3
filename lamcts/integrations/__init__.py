"""The search inside other tools: an Optuna sampler and a scikit-learn search."""

import lazy_loader

# Each is imported on first use, so that neither needs the other's library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
