"""Linear policies for Gymnasium's MuJoCo tasks."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lamcts.arrays import Array
from lamcts.checks import check_count
from lamcts.extras import require
from lamcts.problems.problem import Problem

ENVIRONMENTS = {
    "swimmer": "Swimmer-v5",
    "hopper": "Hopper-v5",
    "walker": "Walker2d-v5",
    "cheetah": "HalfCheetah-v5",
    "ant": "Ant-v5",
    "humanoid": "Humanoid-v5",
}
_FRAME_RATE = 25


def control(name: str, *, episodes: int = 1, steps: int = 1000) -> Problem:
    """One of `ENVIRONMENTS`, whose objective for each seed is a `LinearPolicy` to maximise."""
    if name not in ENVIRONMENTS:
        raise ValueError(f"name={name!r} is unknown: choose from {', '.join(ENVIRONMENTS)}")
    check_count("episodes", episodes)
    check_count("steps", steps)
    instance = partial(LinearPolicy, ENVIRONMENTS[name], episodes=episodes, steps=steps)
    return Problem(name, [(-1.0, 1.0)] * instance(0).dim, instance, maximize=True)


class LinearPolicy:
    """The mean reward of acting by `weights @ observation`, from starts that the seed fixes."""

    def __init__(self, environment: str, seed: int, episodes: int = 1, steps: int = 1000) -> None:
        require("mujoco", "control")
        make = require("gymnasium", "control").make
        self._make = partial(make, environment, max_episode_steps=steps, disable_env_checker=True)
        self._world = self._make()
        self._starts = range(seed * episodes, (seed + 1) * episodes)
        self._shape = self._world.action_space.shape + self._world.observation_space.shape
        self.dim = int(np.prod(self._shape))

    def __call__(self, x: Array) -> float:
        return float(np.mean([sum(self._play(self._world, x, start)) for start in self._starts]))

    def replay(self, x: Array, path: str | Path, size: int = 320) -> None:
        """Film the first episode, `size` pixels square, as a `.gif` or an `.mp4` file."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".gif", ".mp4"):
            raise ValueError(f"path={str(path)!r} is no film: end it in .gif or .mp4")
        check_count("size", size, least=16, most=2048)
        if suffix == ".mp4":
            require("imageio_ffmpeg", "control")
        imageio = require("imageio.v2", "control")
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            os.environ.setdefault("MUJOCO_GL", "egl")  # the usual GLFW needs a screen
        with closing(self._make(render_mode="rgb_array", width=size, height=size)) as world:
            stride = max(1, round(world.metadata["render_fps"] / _FRAME_RATE))
            rate = world.metadata["render_fps"] / stride
            rewards = self._play(world, x, self._starts[0])
            frames = [world.render() for step, _ in enumerate(rewards) if step % stride == 0]
        pace = {"duration": 1000 / rate, "loop": 0} if suffix == ".gif" else {"fps": rate}
        imageio.mimwrite(path, frames, **pace)

    def _play(self, world: Any, x: Array, start: int) -> Iterator[float]:
        """The reward of each step of one episode."""
        if np.size(x) != self.dim:
            raise ValueError(f"x holds {np.size(x)} weights: this policy has {self.dim}")
        weights, limits = np.reshape(x, self._shape), world.action_space
        observation, _ = world.reset(seed=start)
        ended = out_of_time = False
        while not (ended or out_of_time):
            action = np.clip(weights @ observation, limits.low, limits.high)
            observation, reward, ended, out_of_time, _ = world.step(action)
            yield reward
