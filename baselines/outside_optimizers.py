"""Every outside optimizer that is installed, against LA-MCTS. Arguments name the problems."""

import sys

import lamcts
from lamcts.comparison import RIVALS

installed = [name for name, rival in RIVALS.items() if not rival.missing]
lamcts.compare(sys.argv[1:] or "rosenbrock-5", ["lamcts", *installed], budget=100)
