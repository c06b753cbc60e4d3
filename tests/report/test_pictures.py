import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from matplotlib.cbook import is_math_text
from matplotlib.collections import QuadMesh
from PIL import Image

import lamcts
from lamcts import report
from lamcts.report.style import plain, value_scale


def bowl(x):
    return ((x - [2, 30]) ** 2 / [1, 100]).sum()


@pytest.fixture(scope="module")
def result():
    return lamcts.optimize(bowl, [(0, 10), (0, 100)], budget=80, method="random", seed=0)


@pytest.fixture(scope="module")
def tuning():
    space = {
        "idle": (0, 1),
        "lr": lamcts.Float(1e-5, 1e-1, log=True),
        "solver": lamcts.Choice(["sgd", "adam", "rms"]),
        "momentum": lamcts.Float(0, 1, when={"solver": "sgd"}),
    }

    def score(p):
        return -((np.log10(p["lr"]) + 3) ** 2) + 3 * (p["solver"] == "adam")

    return lamcts.optimize(score, space, budget=60, method="random", seed=0, maximize=True)


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_curves_are_medians_on_a_log_axis_where_it_helps():
    runs = np.array([[100, 1, 0.01], [200, 2, 0.02], [300, 30, 0.3]])
    ax = report.plot_curves({"_a": runs, "b": runs + 1})
    assert ax.lines[0].get_xydata().tolist() == [[1, 200], [2, 2], [3, 0.02]]
    assert ax.get_yscale() == "log"
    assert texts(ax.get_legend().get_texts()) == ["_a", "b"]
    assert report.plot_curves({"a": runs + 1000}).get_yscale() == "linear"


@pytest.mark.parametrize("sign", [1, -1])
def test_a_run_without_a_value_counts_as_the_worst(sign):
    runs = sign * np.array([[np.nan, np.nan, np.nan], [np.inf, 5, 4], [3, 2, 1]])
    median = report.plot_curves({"a": runs}).lines[0].get_ydata()
    np.testing.assert_array_equal(median, sign * np.array([np.nan, 5, 4]))


@pytest.mark.parametrize(
    ("values", "name"),
    [([1, 5], "linear"), ([1e-9, 5], "log"), ([0, 1e-9, 5], "symlog"), ([-1, 1e-9, 2], "linear")],
)
def test_value_scale(values, name):
    assert value_scale(np.array(values, dtype=float)).name == name


@settings(deadline=None, derandomize=True)
@given(st.text(st.sampled_from("$\\^{a\n\0\ud800"), max_size=60))
def test_no_text_becomes_mathematics(text):
    assert not is_math_text(plain(text))
    assert plain(text).isprintable()


def test_convergence_skips_failures_and_points_outside_the_space():
    study = lamcts.Study([(0, 1)], maximize=True, method="random")
    for x, value in [(0.1, None), (0.2, 1), (5, 9), (0.3, 3), (0.4, 2)]:
        study.add([x], value)
    _, ax = pyplot.subplots()
    assert report.plot_convergence(study.result(), ax=ax) is ax
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), [np.nan, 1, 1, 3, 3])


def test_the_leaves_share_out_the_trials(result):
    boxes = texts(report.plot_tree(result).texts)
    leaves = sorted(box for box in boxes if re.match("[A-H]: ", box))
    assert len(leaves) > 2
    assert sum(int(leaf.split()[1]) for leaf in leaves) == 80
    medians = [float(leaf.split()[-1]) for leaf in leaves]
    assert medians == sorted(medians)


def test_the_best_leaf_covers_the_optimum_in_the_users_units(result):
    ax = report.plot_partition(result, bowl, inputs=[1, "x[0]"])
    assert (ax.get_xlabel(), ax.get_xlim(), ax.get_ylim()) == ("x[1]", (0, 100), (0, 10))
    (mesh,) = ax.findobj(QuadMesh)
    corners = mesh.get_coordinates()[:-1, :-1].reshape(-1, 2)

    def leaf_at(x):
        return mesh.get_array().ravel()[np.linalg.norm(corners - x, axis=1).argmin()]

    assert leaf_at([30, 2]) == 0
    assert leaf_at([99, 9.9]) == mesh.get_array().max() > 2


def test_predicted_slices_follow_the_function(result):
    for predicted, true in zip(
        report.plot_slices(result), report.plot_slices(result, bowl), strict=True
    ):
        np.testing.assert_allclose(
            predicted.lines[0].get_ydata(), true.lines[0].get_ydata(), atol=3
        )
        assert true.lines[0].get_ydata().min() <= result.fun + 1e-9


def test_named_inputs_keep_their_scales_and_choices(tuning):
    ax = report.plot_partition(tuning)
    assert (ax.get_xlabel(), ax.get_xscale(), ax.get_ylabel()) == ("lr", "log", "solver")
    assert ax.get_xlim() == pytest.approx((1e-5, 1e-1))
    assert texts(ax.get_yticklabels()) == ["sgd", "adam", "rms"]

    assert "of 4 inputs" in report.plot_tree(tuning).get_title()
    assert set(texts(report.plot_importance(tuning).get_yticklabels())[:2]) == {"lr", "solver"}
    solver, momentum = report.plot_slices(tuning, inputs=["solver", "momentum"])
    assert np.nanargmax(solver.lines[0].get_ydata()) == 1
    assert not momentum.lines


def test_an_animation_unfolds_side_by_side(result, tmp_path):
    short = lamcts.optimize(bowl, [(0, 10), (0, 100)], budget=9, method="pso", seed=0)
    animation = report.animate({"random": result, "pso": short}, frames=3)
    animation.save(tmp_path / "search.gif", writer="pillow", dpi=40)
    with Image.open(tmp_path / "search.gif") as gif:
        assert gif.n_frames == 3
        assert gif.width == 2 * gif.height


def test_the_search_shows_every_trial(result):
    dots = report.plot_search(result).collections[0]
    np.testing.assert_allclose(dots.get_offsets(), [trial.x for trial in result.trials])


def test_bad_arguments_are_named(result, tuning):
    with pytest.raises(ValueError, match=r"'rate' is not an input .* idle, lr"):
        report.plot_slices(tuning, inputs=["rate"])
    with pytest.raises(ValueError, match="'momentum' is absent"):
        report.plot_partition(tuning, inputs=["lr", "momentum"])
    with pytest.raises(ValueError, match="does not give a plane"):
        report.plot_search(result, inputs=[0, 0])
    with pytest.raises(ValueError, match="depth=9"):
        report.plot_tree(result, depth=9)
    with pytest.raises(ValueError, match=r"curves\['a'\] has shape"):
        report.plot_curves({"a": []})
    with pytest.raises(ZeroDivisionError):
        report.plot_slices(result, lambda x: 1 / 0)
