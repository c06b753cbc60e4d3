from .optuna import LaMCTSSampler as LaMCTSSampler
from .sklearn import LaMCTSSearchCV as LaMCTSSearchCV
