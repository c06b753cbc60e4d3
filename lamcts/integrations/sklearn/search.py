"""`RandomizedSearchCV`, with each candidate chosen in the light of the earlier ones."""

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import RandomizedSearchCV
from sklearn.utils import Tags, check_random_state, get_tags

from lamcts.integrations.sklearn.distributions import Distributions
from lamcts.integrations.sklearn.fits import Fits
from lamcts.search import Method
from lamcts.study import Exhausted, Study


class LaMCTSSearchCV(RandomizedSearchCV):
    """Takes the arguments of `RandomizedSearchCV` and gives the same attributes.

    The values of `param_distributions` may also be `lamcts.Float`, `Int` and `Choice`, with
    conditions. Of several metrics, the search follows the one that `refit` names, or else the
    first. `method` is as in `lamcts.optimize`.
    """

    def __init__(
        self,
        estimator: Any,
        param_distributions: Any,
        *,
        n_iter: int = 10,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: Any = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        method: str | Method = "lamcts",
    ) -> None:
        super().__init__(
            estimator,
            param_distributions,
            n_iter=n_iter,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            random_state=random_state,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.method = method

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = get_tags(self.estimator).target_tags.multi_output
        return tags

    def _run_search(self, evaluate_candidates: Callable[..., Any]) -> None:
        """The hook that scikit-learn documents for searches of one's own."""
        random_state = check_random_state(self.random_state)
        distributions = Distributions(self.param_distributions, random_state)
        seed = int(random_state.randint(2**31 - 1))
        study = Study(
            distributions.space, budget=self.n_iter, seed=seed, method=self.method, maximize=True
        )
        fits, width = Fits(evaluate_candidates, self.cv), 1
        with suppress(Exhausted):
            while (left := self.n_iter - len(study.trials)) > 0:
                trials = study.ask(min(width, left))
                fits.run([distributions.candidate(trial.x) for trial in trials])
                for trial in trials:
                    study.tell(trial, fits.score(trial.number, self.refit))
                # Folds run side by side first, as every result in hand improves the next choice.
                width = math.ceil(effective_n_jobs(self.n_jobs) / fits.n_splits)
        self._publish(fits)

    def _format_results(self, candidate_params: Any, n_splits: int, out: Any, *_: Any) -> Any:
        """Only the raw fits: a whole table after every batch would take quadratic time."""
        return {"fits": out.copy()}

    def _publish(self, fits: Fits) -> None:
        """Fill in the dict that `fit` goes on to use as `cv_results_`."""
        if fits.results is None:
            raise fits.errors[0]
        if fits.errors:
            warnings.warn(fits.complaint(self.error_score), FitFailedWarning, stacklevel=2)
        records = fits.records(self.error_score)
        fits.results.clear()
        fits.results.update(super()._format_results(fits.candidates, fits.n_splits, records))
