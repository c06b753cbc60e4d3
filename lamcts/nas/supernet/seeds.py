"""Repeatable randomness, where PyTorch's layers and users' transforms take no generator."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from lamcts.checks import check_count


@contextmanager
def seeded(seed: int, *stream: int) -> Iterator[np.random.Generator]:
    """Seed PyTorch's generators inside the block, and put them back as they were after it."""
    check_count("seed", seed, least=0)
    rng = np.random.default_rng([seed, len(stream), *stream])
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(int(rng.integers(2**63)))
        yield rng
