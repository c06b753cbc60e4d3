"""PyTorch networks for architectures. A supernet is one that has every branch of a space."""
