import time
import traceback

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import lamcts
from lamcts.local.turbo import Turbo

BOUNDS = [(0, 1)] * 2


def bowl(x):
    return ((x - 0.3) ** 2).sum()


def run(f=bowl, **options):
    return lamcts.optimize(f, BOUNDS, **{"seed": 0, "method": "random", **options})


def returning(*results):
    """An `f` that gives these results in turn, and raises those that are exceptions."""
    remaining = iter(results)

    def f(x):
        if isinstance(result := next(remaining), BaseException):
            raise result
        return result

    return f


def points(result):
    return [trial.x.tolist() for trial in result.trials]


def test_it_needs_nothing_but_a_function_and_bounds():
    result = lamcts.optimize(bowl, BOUNDS)
    assert (result.nfev, result.success, result.message) == (100, True, "The budget is spent.")
    np.testing.assert_allclose(result.x, 0.3, atol=0.02)


def test_f_gets_its_own_float_array_even_for_bounds_written_as_ints():
    received = []
    run(lambda x: received.append(x) or 0, budget=5)
    for x in received:
        assert (x.dtype, x.shape, x.flags.writeable) == (np.float64, (2,), True)
        assert ((x > 0) & (x < 1)).all()
    assert not np.shares_memory(*received[:2])


def test_an_unseeded_run_is_new_but_can_be_repeated():
    first, second = run(seed=None, budget=4), run(seed=None, budget=4)
    assert points(run(seed=first.seed, budget=4)) == points(first) != points(second)


def test_maximising_mirrors_minimising():
    lowest = run(lambda x: bowl(x) + 1, method="lamcts", budget=15)
    highest = run(lambda x: -(bowl(x) + 1), method="lamcts", budget=15, maximize=True)
    assert points(highest) == points(lowest)
    assert highest.fun == -lowest.fun < 0


def test_it_is_the_same_search_as_ask_and_tell():
    study = lamcts.Study(BOUNDS, budget=15, seed=0)
    for _ in range(15):
        trial = study.ask()
        study.tell(trial, bowl(trial.x))
    assert points(study.result()) == points(run(method="lamcts", budget=15))


@pytest.mark.parametrize("sign", [1, -1])
def test_it_stops_at_the_target(sign):
    f = returning(3 * sign, -sign * np.inf, sign, 0, -sign)
    result = run(f, target=0, maximize=sign < 0)
    assert (result.nfev, result.fun, result.message) == (4, 0, "The target was reached.")


def test_no_call_starts_after_the_time_limit():
    result = run(lambda x: time.sleep(0.05) or 1, time_limit=0.1)
    assert 1 <= result.nfev <= 2
    assert "time limit" in result.message
    assert run(budget=3, time_limit=1000).nfev == 3


def test_the_callback_sees_every_trial_and_can_stop_the_run():
    seen = []

    def callback(trial):
        seen.append((trial.status, trial.value))
        return trial.number == 2

    result = run(returning(5, None, 4, 3), callback=callback)
    assert seen == [("ok", 5), ("failed", None), ("ok", 4)]
    assert result.nfev == 3 and "callback" in result.message


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("budget", value) for value in (0, 10.5, "10", True, 10**9)],
        *[("seed", value) for value in (-1, 0.5)],
        *[("method", value) for value in ("simplex", None, 3)],
        *[("target", value) for value in ("0", float("nan"))],
        *[("time_limit", value) for value in (-1, "1h")],
        ("maximize", "no"),
        ("progress", "no"),
        ("callback", 3),
    ],
)
def test_a_bad_argument_is_named_with_its_value_before_any_call(name, value):
    with pytest.raises((TypeError, ValueError), match=f"{name}={value!r}.*: (pass|choose)"):
        run(pytest.fail, **{name: value})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x0": [0.5, 2]}, r"x0.*x\[1\] = 2.0 is outside"),
        ({"x0": [0.5]}, "x0.*give 2 numbers"),
        ({"x0": [np.nan, 0]}, r"x0.*x\[0\]"),
        ({"method": Turbo}, r"pass Turbo\(\)"),
        ({"f": 0.5}, "f=0.5 is not callable"),
    ],
)
def test_other_mistakes_are_explained_before_any_call(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run(**{"f": pytest.fail, **options})


@pytest.mark.parametrize(("budget", "calls"), [(50, 10), (4, 4)])
def test_an_f_that_only_raises_stops_with_its_first_exception(budget, calls):
    errors = [KeyError(number) for number in range(50)]
    with pytest.raises(KeyError) as caught:
        run(returning(*errors), budget=budget)
    assert caught.value is errors[0]
    assert traceback.extract_tb(errors[0].__traceback__)[-1].line == "raise result"
    assert caught.value.result.nfev == calls


def test_one_success_in_the_first_ten_calls_keeps_the_run_going():
    result = run(returning(*[KeyError()] * 9, 1, *[KeyError()] * 15), budget=25)
    assert (result.nfev, result.fun, result.failures) == (25, 1, {"KeyError": 24})


@pytest.mark.parametrize(("returned", "message"), [("0.1", "string"), ([1, 2], "2 values")])
def test_a_malformed_value_ends_the_run_but_keeps_its_results(returned, message):
    with pytest.raises((TypeError, ValueError), match=message) as caught:
        run(returning(2, 1, returned))
    assert caught.value.result.fun == 1


def test_an_error_in_the_callback_keeps_the_results():
    with pytest.raises(ZeroDivisionError) as caught:
        run(callback=lambda trial: 1 / (trial.number - 2) > 0)
    assert caught.value.result.nfev == 3


def test_an_interrupt_in_the_first_call_gives_an_empty_result():
    result = run(returning(KeyboardInterrupt()))
    assert (result.nfev, result.success, result.message) == (0, False, "Interrupted.")


def test_f_keeps_its_thread_and_floating_point_settings():
    def settings():
        return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}, np.geterr()

    def f(x):
        seen.append(settings())
        return bowl(x)

    seen = []
    run(method="lamcts", budget=12)  # loads every library that has threads
    with threadpool_limits(2), np.errstate(divide="raise"):
        before = settings()
        run(f, method="lamcts", budget=12)
        assert [*seen, settings()] == [before] * 13
    assert 2 in before[0].values()
