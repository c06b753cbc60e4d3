"""The settings of a whole pipeline, and the named ones."""

from dataclasses import dataclass, replace

from lamcts.checks import check_count
from lamcts.nas.spaces.base import ArchitectureSpace
from lamcts.nas.spaces.nasnet import NasNet
from lamcts.nas.supernet.sharing import choose_links
from lamcts.nas.supernet.training.recipe import Recipe

_SMALL_SPACE = NasNet(nodes=4)
_ONE_SHOT, _FEW_SHOT = Recipe(epochs=25), Recipe(epochs=4, rate=0.05)
_FINAL = Recipe(epochs=15, shift=1, drop_path=0.1, average=0.99)


@dataclass(frozen=True)
class Plan:
    """The defaults are sized for a few thousand small images on a CPU.

    Attributes:
        supernet_size: Its channels and cells. `final_size` gives those of the winner.
        links: How many to split for few-shot scores, or 0 for one-shot ones.
        few_shot: The further training of each sub-supernet.
        queries: The budget of the search.
        max_parameters: The limit for the winner, at `final_size`.
    """

    space: ArchitectureSpace = _SMALL_SPACE
    supernet_size: tuple[int, int] = (8, 3)
    one_shot: Recipe = _ONE_SHOT
    links: int = 1
    few_shot: Recipe = _FEW_SHOT
    queries: int = 100
    max_parameters: int | None = None
    final_size: tuple[int, int] = (16, 3)
    final: Recipe = _FINAL

    def __post_init__(self) -> None:
        check_count("queries", self.queries)
        if self.links != 0:
            choose_links(self.space, self.links)


_CIFAR_SUPERNET = Recipe(epochs=300, batch=80, rate=0.025, final_rate=0.001, shift=4, flip=True)

PRESETS = {
    "small": Plan(),
    "cifar10": Plan(
        space=NasNet(nodes=5),
        supernet_size=(48, 8),
        one_shot=_CIFAR_SUPERNET,
        few_shot=replace(_CIFAR_SUPERNET, epochs=150),
        queries=1000,
        final_size=(128, 24),
        final=Recipe(
            epochs=1500,
            batch=32,
            rate=0.025,
            shift=4,
            flip=True,
            cutout=16,
            cutmix=0.5,
            drop_path=0.2,
            auxiliary=0.4,
            average=0.9999,
        ),
    ),
}
