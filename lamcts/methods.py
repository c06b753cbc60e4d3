"""The methods that users can choose by name."""

from pkgutil import resolve_name

from lamcts.nas.spaces.base import ArchitectureSpace, architectures_only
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

# On a space of architectures, these are added to the methods above or take their place.
ARCHITECTURE_METHODS = {
    "lamcts": "lamcts.nas.searches.guided:GuidedSearch",
    "local": "lamcts.nas.searches.guided:without_tree",
    "lanas": "lamcts.nas.searches.lanas:LaNAS",
    "alphax": "lamcts.nas.searches.alphax:AlphaX",
    "regularized-evolution": "lamcts.nas.searches.evolution:RegularizedEvolution",
}


def as_method(method: str | Method, space: Space) -> Method:
    if isinstance(method, type):
        raise TypeError(f"method={method.__name__} is a class: pass {method.__name__}() instead")
    if isinstance(method, Method):
        return method
    known = METHODS | ARCHITECTURE_METHODS
    if not isinstance(method, str) or method not in known:
        raise ValueError(f"method={method!r} is unknown: choose from {', '.join(known)}")
    if method not in METHODS:
        architectures_only(space, method)
    return resolve_name((known if isinstance(space, ArchitectureSpace) else METHODS)[method])()
