"""A network with all that its training keeps from one step to the next."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from lamcts.nas.supernet.networks.base import Mask, Network, Route
from lamcts.nas.supernet.networks.layers import auxiliary_head
from lamcts.nas.supernet.training.augment import augment
from lamcts.nas.supernet.training.recipe import Recipe


class Learner:
    def __init__(self, network: Network, recipe: Recipe, steps: int, device: torch.device) -> None:
        self.network, self.recipe, self.steps, self.device = network, recipe, steps, device
        self.modules = nn.ModuleDict({"network": network})
        if recipe.auxiliary:
            self.modules["auxiliary"] = auxiliary_head(
                network.tap_width, len(network.shape.classes)
            )
        self.weights = list(self.modules.to(device).train().parameters())
        if recipe.average:
            self.modules["average"] = AveragedModel(network, multi_avg_fn=self._blend)
        if recipe.teacher is not None:
            recipe.teacher.to(device).eval()
        self.optimizer = torch.optim.SGD(
            self.weights,
            recipe.rate,
            recipe.momentum,
            weight_decay=recipe.weight_decay,
            nesterov=recipe.momentum > 0,
            foreach=True,
        )
        cosine = torch.optim.lr_scheduler.CosineAnnealingLR
        self.schedule = cosine(self.optimizer, steps, recipe.final_rate)
        float16 = recipe.mixed_precision and device.type != "cpu"
        self.scaler = torch.GradScaler(device.type, enabled=float16)

    def step(self, images: Tensor, labels: Tensor, mask: Mask | None) -> Tensor:
        """Learn from one batch. Branches outside the mask get no gradient, and do not decay."""
        recipe, network = self.recipe, self.network
        targets = functional.one_hot(labels.to(self.device), len(network.shape.classes)).float()
        images, targets = augment(images.to(self.device), targets, recipe, network.mean)
        route = Route(mask, recipe.drop_path * self.schedule.last_epoch / self.steps)
        with torch.autocast(self.device.type, enabled=recipe.mixed_precision):
            loss = self._loss(images, targets, route)
        self.optimizer.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimizer)
        if recipe.clip:
            nn.utils.clip_grad_norm_(self.weights, recipe.clip, foreach=True)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.schedule.step()
        if recipe.average:
            self._average.update_parameters(network)
        return loss.detach()

    def adopt_average(self) -> None:
        self.network.load_state_dict(self._average.module.state_dict())

    def state(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        momenta = {
            f"momentum.{number}": state["momentum_buffer"]
            for number, state in self.optimizer.state_dict()["state"].items()
        }
        numbers = {
            "step": self.schedule.last_epoch,
            "rate": self.optimizer.param_groups[0]["lr"],
            "scaler": self.scaler.state_dict(),
        }
        return numbers, self.modules.state_dict() | momenta

    def restore(self, numbers: dict[str, Any], tensors: dict[str, Tensor]) -> None:
        for number, weight in enumerate(self.weights):
            if (momentum := tensors.pop(f"momentum.{number}", None)) is not None:
                self.optimizer.state[weight]["momentum_buffer"] = momentum.to(self.device)
        self.modules.load_state_dict(tensors)
        self.schedule.last_epoch = numbers["step"]
        self.optimizer.param_groups[0]["lr"] = numbers["rate"]
        if numbers["scaler"]:  # empty if the run began on a CPU
            self.scaler.load_state_dict(numbers["scaler"])

    @property
    def _average(self) -> Any:
        return self.modules["average"]

    def _loss(self, images: Tensor, targets: Tensor, route: Route) -> Tensor:
        recipe = self.recipe
        logits, tap = self.network.tapped(images, route)
        loss = functional.cross_entropy(logits, targets)
        if recipe.teacher is not None:
            with torch.no_grad():
                taught = (recipe.teacher(images) / recipe.temperature).softmax(dim=1)
            learnt = (logits / recipe.temperature).log_softmax(dim=1)
            gap = functional.kl_div(learnt, taught, reduction="batchmean") * recipe.temperature**2
            loss = (1 - recipe.distillation) * loss + recipe.distillation * gap
        if recipe.auxiliary:
            second = functional.cross_entropy(self.modules["auxiliary"](tap), targets)
            loss = loss + recipe.auxiliary * second
        return loss

    def _blend(self, averages: Any, weights: Any, count: Any) -> None:
        # The decay starts low, or the average of a short run would be its random first weights.
        decay = min(self.recipe.average, (1 + int(count)) / (10 + int(count)))
        get_ema_multi_avg_fn(decay)(averages, weights, count)
