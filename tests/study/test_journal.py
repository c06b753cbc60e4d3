import json
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lamcts
from lamcts import Choice, Float, Int, Study, optimize
from lamcts.study import JournalError, Outcome, read_journal

BOX = [(0, 1)] * 2
MIXED = {
    "lr": Float(1e-5, 1e-1, log=True),
    "layers": Int(1, 8),
    "solver": Choice(["sgd", "adam", None]),
    "momentum": Float(0, 1, when={"solver": "sgd"}),
}
FIXTURE = Path(__file__).with_name("format-1.jsonl")


def bowl(x):
    return float(np.sum((x - 0.3) ** 2))


def tuning(x):
    return (np.log10(x["lr"]) + 2) ** 2 + 1 / (x["layers"] - 2) + x.get("momentum", 0.5)


def history(result):
    return [(t.number, result.space.dump(t.x), t.outcome) for t in result.trials]


def stop_at(number):
    return lambda trial: trial.number + 1 == number


def never(x):
    pytest.fail("f was called")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


@contextmanager
def disk_full_at(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("f, space", [(bowl, BOX), (tuning, MIXED)])
def test_resuming_gives_the_uninterrupted_history(path, f, space):
    whole = optimize(f, space, budget=40, seed=0)
    for stop in (7, 22):
        optimize(f, space, budget=40, seed=0, journal=path, callback=stop_at(stop))
    calls = []
    resumed = optimize(lambda x: calls.append(x) or f(x), space, budget=40, seed=0, journal=path)
    assert history(resumed) == history(whole)
    assert len(calls) == 18
    assert history(read_journal(path).result()) == history(whole)


def test_the_drawn_seed_is_stored(path):
    first = optimize(bowl, BOX, budget=9, method="random", journal=path, callback=stop_at(4))
    resumed = optimize(bowl, BOX, budget=9, method="random", journal=path)
    whole = optimize(bowl, BOX, budget=9, method="random", seed=first.seed)
    assert history(resumed) == history(whole)


def test_a_spent_budget_or_reached_target_calls_nothing_and_changes_nothing(path):
    first = optimize(bowl, BOX, budget=6, method="random", journal=path)
    before = path.read_bytes()
    for options in ({"budget": 6}, {"budget": 3}, {"budget": 50, "target": first.fun}):
        assert history(optimize(never, BOX, journal=path, **options)) == history(first)
    assert path.read_bytes() == before


def test_a_run_extended_by_another_method_also_resumes_exactly(path, tmp_path):
    first = optimize(bowl, BOX, budget=10, seed=0, method="random", journal=path)
    whole = optimize(bowl, BOX, budget=25, journal=shutil.copy(path, tmp_path / "copy"))
    optimize(bowl, BOX, budget=25, journal=path, callback=stop_at(17))
    assert history(optimize(bowl, BOX, budget=25, journal=path)) == history(whole)
    assert history(whole)[:10] == history(first)
    assert whole.nfev == read_journal(path).budget == 25


def test_a_journal_too_long_to_replay_does_not_draw_its_points_again(path):
    for _ in range(3):
        with Study([(0, 1)] * 6, seed=0, method="random", journal=path, max_replay=5) as study:
            for trial in study.ask(10):
                study.tell(trial, 1)
    points = np.array([trial.x for trial in study.trials])
    assert (np.linalg.norm(points[:, None] - points, axis=2) + np.eye(30)).min() > 0.01


def test_a_study_hands_out_pending_trials_again_and_keeps_edits(path):
    with Study(BOX, journal=path, method="random") as study:
        first, second, third = study.ask(3)
        study.tell(second, 1.0, x=[0.25, 0.75])
        study.add([2, 2], -5)
    study = Study(BOX, journal=path, method="random")
    again = study.ask(3)
    assert [trial.number for trial in again] == [0, 2, 4]
    assert np.array_equal([again[0].x, again[1].x], [first.x, third.x])
    assert study.result().x.tolist() == [0.25, 0.75]
    assert study.result().nfev == 2


def test_a_cut_at_any_byte_keeps_the_whole_records(path):
    options = {"budget": 2, "seed": 0, "method": "random", "journal": path}
    whole = optimize(bowl, [(0, 1)], **options)
    data = path.read_bytes()
    for cut in range(len(data)):
        path.write_bytes(data[:cut])
        kept = sum(b'"tell"' in line and line.endswith(b"}") for line in data[:cut].split(b"\n"))
        called = []
        resumed = optimize(bowl, [(0, 1)], callback=called.append, **options)
        assert len(called) == 2 - kept
        assert history(resumed) == history(optimize(never, [(0, 1)], **options)) == history(whole)
        assert path.read_bytes() == data


@pytest.mark.parametrize(
    "line, text, cause",
    [
        (1, '{"format": "lamcts journal", "vers', "not a JSON object"),
        (3, "\0\0\0", "not a JSON object"),
        (3, '{"event": "ask", "trial": 0}', "'x' is missing"),
        (3, '{"event": "ask", "trial": 0, "x": [1]}', "give 2 numbers"),
        (3, '{"event": "ask", "trial": 7, "x": [1, 1]}', "0 comes next"),
        (4, '{"event": "tell", "trial": 0, "values": [NaN]}', "finite"),
        (4, '{"event": "tell", "trial": 0, "values": [1, 2]}', "should have 1"),
        (6, '{"event": "tell", "trial": 0, "values": [1]}', "not pending"),
    ],
)
def test_damage_is_reported_with_its_line_and_left_alone(path, line, text, cause):
    optimize(bowl, BOX, budget=4, method="random", journal=path)
    lines = path.read_text().splitlines()
    lines[line - 1] = text
    path.write_text(damaged := "\n".join(lines) + '\n{"event": "as')
    for _ in range(2):  # the first refusal must not keep the lock
        with pytest.raises(JournalError, match=f"line {line}: .*{cause}"):
            Study(BOX, journal=path)
    assert path.read_text() == damaged


@pytest.mark.parametrize("text", ["my notes", '{"a": 1}', "a,b\n1,2"])
def test_another_kind_of_file_is_left_alone(path, text):
    path.write_text(text)
    with pytest.raises(JournalError, match="not a lamcts journal"):
        Study(BOX, journal=path)
    assert path.read_text() == text


def test_a_later_format_is_refused(path):
    path.write_text('{"format": "lamcts journal", "version": 2}\n')
    with pytest.raises(JournalError, match=r"version 2.*upgrade"):
        Study(BOX, journal=path)


@pytest.mark.parametrize(
    "space, maximize, difference",
    [
        (MIXED, True, "maximize is false there and true here"),
        (MIXED | {"layers": Int(1, 9)}, False, "layers.high is 8 there and 9 here"),
        (MIXED | {"decay": (0, 1)}, False, "decay is absent there"),
        (BOX, False, 'kind is "named" there and "box" here'),
    ],
)
def test_another_space_or_direction_is_refused(path, space, maximize, difference):
    Study(MIXED, journal=path).close()
    with pytest.raises(JournalError, match=difference):
        Study(space, maximize=maximize, journal=path)


def test_a_second_writer_is_refused_but_a_reader_is_not(path, tmp_path):
    study = Study(BOX, journal=path)
    study.add([0.1, 0.2], 3)
    (tmp_path / "link").symlink_to(path)
    with pytest.raises(JournalError, match="in use"):
        Study(BOX, journal=tmp_path / "link")
    script = f"import lamcts; lamcts.Study({BOX}, journal={str(path)!r}, method='random')"
    assert (
        b"is in use" in subprocess.run([sys.executable, "-c", script], capture_output=True).stderr
    )
    assert read_journal(path).result().fun == 3
    del study
    assert Study(BOX, journal=path).result().fun == 3


def test_a_closed_study_takes_no_result(path):
    with Study(BOX, journal=path) as study:
        trial = study.ask()
    with pytest.raises(JournalError, match="closed"):
        study.tell(trial, 1)


def test_a_full_disk_shows_the_unsaved_result_and_it_can_be_told_again(path):
    study = Study(BOX, journal=path)
    trial, before = study.ask(), path.read_bytes()
    with disk_full_at(len(before) + 9), pytest.raises(OSError) as caught:
        study.tell(trial, 0.123456789)
    assert "not saved: trial 0 gave 0.123456789 at x = [0.5, 0.5]" in str(caught.value)
    assert path.read_bytes() == before
    study.tell(trial, 0.123456789)
    assert read_journal(path).result().fun == 0.123456789


def test_nothing_is_written_into_a_file_that_has_been_replaced(path, tmp_path):
    study = Study(BOX, journal=path)
    shutil.copy(path, tmp_path / "saved by an editor").replace(path)
    with pytest.raises(OSError, match=r"replaced the file.*gave 4\.0"):
        study.add([0, 0], 4)


def test_a_full_disk_stops_a_run(path):
    optimize(bowl, BOX, budget=9, method="random", journal=path, callback=stop_at(3))
    with Study(BOX, budget=9, method="random", journal=path) as study:
        study.ask()
    with disk_full_at(path.stat().st_size), pytest.raises(OSError, match=r"gave 7\.5") as caught:
        optimize(lambda x: 7.5, BOX, budget=9, method="random", journal=path)
    assert caught.value.result.nfev == 3


def test_bad_arguments_make_no_file(path):
    with pytest.raises(ValueError, match="method"):
        optimize(bowl, BOX, method="nothing", journal=path)
    assert not path.exists()


def test_format_1_opens(path):
    shutil.copy(FIXTURE, path)
    study = Study(MIXED, maximize=True, journal=path)
    result = study.result()
    assert (result.seed, result.fun) == (12345, 0.93)
    assert result.x == {"lr": 0.002, "layers": 6, "solver": "adam"}
    assert [trial.outcome for trial in study.trials] == [
        Outcome((0.81,)),
        Outcome(reason="MemoryError: größer als 8 GB"),
        Outcome((0.93,)),
        Outcome((0.99,)),
        Outcome((0.5,), constraints=(-1.0, 0.25), standard_errors=(0.01,)),
        None,
    ]
    assert study.ask().x == {"lr": 0.1, "layers": 1, "solver": None}
    assert study.ask().number == 6
    assert path.read_bytes().startswith(FIXTURE.read_bytes())


finite = st.floats(-1e300, 1e300)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(finite, st.floats() | st.none() | st.text().map(ValueError)), max_size=5))
def test_any_result_comes_back_exactly(tmp_path_factory, results):
    path = tmp_path_factory.mktemp("journal") / "run.jsonl"
    with lamcts.Study([(0, 1)], method="random", journal=path) as study:
        for x, value in results:
            study.add([x], value)
    assert history(read_journal(path).result()) == history(study.result())
    assert all(json.loads(line) for line in path.read_text("ascii").splitlines())
