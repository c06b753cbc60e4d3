"""Classic test functions of any dimension, each written with its minimum, 0, at the origin."""

import numpy as np

from lamcts.arrays import Array


def sphere(z: Array) -> float:
    """A round bowl."""
    return float(z @ z)


def ellipsoid(z: Array) -> float:
    """A bowl whose curvatures span six orders of magnitude."""
    return float(np.geomspace(1, 1e6, len(z)) @ z**2)


def rosenbrock(z: Array) -> float:
    """A narrow, curved valley."""
    return float(100 * np.sum((z[1:] - z[:-1] * (z[:-1] + 2)) ** 2) + z[:-1] @ z[:-1])


def zakharov(z: Array) -> float:
    """A bowl with one very steep diagonal direction."""
    tilt = np.arange(1, len(z) + 1) @ z / 2
    return float(z @ z + tilt**2 + tilt**4)


def ackley(z: Array) -> float:
    """A funnel in a rippled plain."""
    funnel = -20 * np.expm1(-0.2 * np.sqrt(z @ z / len(z)))
    return float(funnel + (np.e - np.exp(np.cos(2 * np.pi * z).mean())))


def rastrigin(z: Array) -> float:
    """A bowl with a deep local minimum near every whole-numbered point."""
    return float(z @ z + 20 * np.sum(np.sin(np.pi * z) ** 2))


def griewank(z: Array) -> float:
    """A wide bowl with fine ripples that couple the inputs."""
    return float(z @ z / 4000 + (1 - np.cos(z / np.sqrt(np.arange(1, len(z) + 1))).prod()))


def levy(z: Array) -> float:
    """Waves that grow with the distance from the minimum."""
    w = z / 4
    waves = np.append(10 * np.sin(np.pi * w[:-1] + 1) ** 2, np.sin(2 * np.pi * w[-1]) ** 2)
    return float(np.sin(np.pi * w[0]) ** 2 + w**2 @ (1 + waves))


# Each function, and half the side of its customary box.
FUNCTIONS = {
    "ackley": (ackley, 7.5),
    "rastrigin": (rastrigin, 5.12),
    "rosenbrock": (rosenbrock, 5.0),
    "levy": (levy, 10.0),
    "griewank": (griewank, 600.0),
    "sphere": (sphere, 5.0),
    "ellipsoid": (ellipsoid, 5.0),
    "zakharov": (zakharov, 7.5),
}
