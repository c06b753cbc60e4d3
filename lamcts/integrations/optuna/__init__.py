"""An Optuna sampler."""

from lamcts.extras import require

require("optuna", extra="optuna")

from lamcts.integrations.optuna.sampler import LaMCTSSampler  # noqa: E402

__all__ = ["LaMCTSSampler"]
