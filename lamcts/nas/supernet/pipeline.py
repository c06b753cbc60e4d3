"""The stages before and after a search, with their files."""

from pathlib import Path
from typing import Any, NamedTuple

from lamcts.checks import check_count
from lamcts.nas.supernet.data.splits import Data
from lamcts.nas.supernet.limit import WithinLimit
from lamcts.nas.supernet.networks.base import Network
from lamcts.nas.supernet.networks.families import build_network
from lamcts.nas.supernet.plans import Plan
from lamcts.nas.supernet.sharing import Supernet, train_supernet
from lamcts.nas.supernet.training.files import FilePath, save_network
from lamcts.nas.supernet.training.identity import digest
from lamcts.nas.supernet.training.loop import Device, accuracy, choose_device, train


class Winner(NamedTuple):
    network: Network
    test_accuracy: float
    path: Path


class Pipeline:
    """Each file in `folder` is named after what went into it, so no stage is ever done twice.

    Attributes:
        space: What to search: the plan's space, within its limit on parameters.
    """

    def __init__(
        self,
        data: Data,
        plan: Plan,
        folder: FilePath,
        *,
        seed: int = 0,
        device: Device = None,
        progress: bool = False,
    ) -> None:
        check_count("seed", seed, least=0)
        self.data, self.plan, self.folder = data, plan, Path(folder).expanduser()
        self.seed, self.device, self.progress = seed, choose_device(device), progress
        self._final_shape = data.shape(*plan.final_size)
        self.space = plan.space
        if plan.max_parameters is not None:
            self.space = WithinLimit(plan.space, self._final_shape, plan.max_parameters)
        self.folder.mkdir(parents=True, exist_ok=True)

    def supernet(self) -> Supernet:
        data, plan = self.data, self.plan
        common: dict[str, Any] = {
            "seed": self.seed,
            "folder": self.folder,
            "progress": self.progress,
        }
        shape = data.shape(*plan.supernet_size)
        whole = train_supernet(plan.space, data, shape, plan.one_shot, device=self.device, **common)
        return whole.split(data, plan.few_shot, plan.links, **common) if plan.links else whole

    def journal(self, supernet: Supernet, method: str = "lamcts") -> Path:
        return (
            self.folder / f"search-{digest(supernet.digest, self.space.describe(), method)}.jsonl"
        )

    def finish(self, architecture: Any) -> Winner:
        """Train from scratch on the training and validation images, save, and only then test."""
        data, recipe = self.data.merged(), self.plan.final
        name = digest(architecture, self._final_shape, data.digest, recipe, self.seed)
        network = build_network(architecture, self._final_shape, self.seed)
        train(
            network,
            data,
            recipe,
            seed=self.seed,
            checkpoint=self.folder / f"checkpoint-{name}.npz",
            device=self.device,
            progress=self.progress and "winner",
        )
        save_network(network, path := self.folder / f"network-{name}.npz")
        return Winner(network, accuracy(network, data.test), path)
