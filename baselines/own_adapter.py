"""An adapter is one function. This one lets SciPy's DIRECT join a comparison."""

import scipy.optimize

import lamcts


def direct(f, bounds, budget, seed):
    scipy.optimize.direct(f, bounds, maxfun=budget, vol_tol=0, len_tol=0)


if __name__ == "__main__":
    lamcts.compare("rastrigin-4", [direct, "soo"], jobs=1)
