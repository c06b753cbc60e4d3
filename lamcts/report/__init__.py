"""What a search did, in pictures, in words and as one HTML page."""

import lazy_loader

# Each name in __init__.pyi is imported on first use, so that words do not cost Matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
