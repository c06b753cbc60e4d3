from .benchmark import Benchmark as Benchmark
from .benchmark import load_benchmark as load_benchmark
from .spaces.base import ArchitectureSpace as ArchitectureSpace
from .spaces.nasbench101 import Cell101 as Cell101
from .spaces.nasbench101 import NasBench101 as NasBench101
from .spaces.nasbench201 import Cell201 as Cell201
from .spaces.nasbench201 import NasBench201 as NasBench201
from .spaces.encoding import Encoding as Encoding
