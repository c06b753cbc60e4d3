"""Training a network: the recipe, its augmentations, the loop and its files."""
