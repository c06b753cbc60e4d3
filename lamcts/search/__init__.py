"""The contract between a study and an algorithm: samples go in, proposals come out."""

from lamcts.search.region import Region
from lamcts.search.samples import Samples
from lamcts.search.strategy import Method, Strategy, Task

__all__ = ["Method", "Region", "Samples", "Strategy", "Task"]
