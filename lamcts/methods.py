"""The methods that users can choose by name."""

from pkgutil import resolve_name

from lamcts.search import Method
from lamcts.space import Space

# Each is called without arguments to give the settings, and imported only when chosen.
METHODS = {
    "lamcts": "lamcts.tree.lamcts:LaMCTS",
    "local": "lamcts.tree.lamcts:without_tree",
    "botorch": "lamcts.tree.botorch:BoTorchLaMCTS",
    "lamcts-paper": "lamcts.tree.paper:PaperLaMCTS",
    "turbo": "lamcts.local.turbo:restarted_turbo",
    "bo": "lamcts.local.bo:BayesianOptimization",
    "smac": "lamcts.baselines.smac:smac",
    "cmaes": "lamcts.baselines.cmaes:CmaEs",
    "evolution": "lamcts.baselines.evolution:Evolution",
    "genetic": "lamcts.baselines.genetic:Genetic",
    "pso": "lamcts.baselines.pso:ParticleSwarm",
    "random": "lamcts.baselines.random:RandomSearch",
    "grid": "lamcts.baselines.grid:Grid",
    "soo": "lamcts.baselines.soo:Soo",
    "voo": "lamcts.baselines.voo:Voo",
}


def as_method(method: str | Method, space: Space) -> Method:
    if isinstance(method, type):
        raise TypeError(f"method={method.__name__} is a class: pass {method.__name__}() instead")
    if isinstance(method, Method):
        return method
    if not isinstance(method, str) or method not in METHODS:
        raise ValueError(f"method={method!r} is unknown: choose from {', '.join(METHODS)}")
    return resolve_name(METHODS[method])()
