import numpy as np
import pytest

torch = pytest.importorskip("torch")

from lamcts.nas.supernet import load_data  # noqa: E402


@pytest.fixture(autouse=True)
def one_thread():
    """Tiny networks gain nothing from more, and on a busy machine they lose a lot."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def stripes():
    """60 noisy images of 6 by 6 bytes, whose stripes run across (0) or down (1)."""
    labels = np.arange(60) % 2
    across = np.indices((6, 6))[0] % 2 * 150
    noise = np.random.default_rng(0).integers(100, size=(60, 6, 6))
    return (np.where(labels[:, None, None], across.T, across) + noise).astype(np.uint8), labels


@pytest.fixture(scope="session")
def data(stripes):
    return load_data(stripes)
