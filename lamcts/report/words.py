"""What a search found, in words that claim no more than its trials show."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from lamcts.arrays import Array, Mask
from lamcts.models.losses import ranks
from lamcts.plurals import counted
from lamcts.report.history import History, history_of
from lamcts.report.model import DOUBT, Effect, Model, model_of, near_best
from lamcts.report.ranges import Range, failing_range, good_range
from lamcts.report.summary import NOISE_ADVICE, fun_text, listed

if TYPE_CHECKING:
    from lamcts.study import Result

BULLET = "- "
_MOST_NAMED = 10


class Explanation(str):
    """Text that a notebook or a prompt shows as it is, without quotes and escapes."""

    def __repr__(self) -> str:
        return str(self)


def explain(result: "Result") -> Explanation:
    """Which inputs matter, which of their ranges are good, and how sure that is."""
    return Explanation(
        "\n".join(
            textwrap.fill(line, 100, subsequent_indent="  " * line.startswith(BULLET))
            for line in statements(result)
        )
    )


def statements(result: "Result") -> Iterator[str]:
    """Paragraphs, and list items that start with `BULLET`."""
    several = len(result.directions) > 1
    yield _answer(result)
    if broken := sum(bool(trial.values) and not trial.feasible for trial in result.trials):
        yield f"{counted(broken, 'trial')} broke a constraint, and only feasible ones count here."
    if not result.noisy and result.looks_noisy:
        yield NOISE_ADVICE
    for index in range(len(result.directions)):
        history = history_of(result.objective(index) if several else result)
        if several and result.best:
            yield f"Objective {index} alone: {_answer(history.result)}"
        if result.best and len(history.inputs):
            yield from _findings(history, model_of(history))
    if failures := result.failures:
        reason, times = failures.most_common(1)[0]
        some = f", {times:,} of them" if len(failures) > 1 else ""
        yield f"{counted(failures.total(), 'trial')} failed{some} with: {reason:.200}"
        yield from _failures(history)


def _answer(result: "Result") -> str:
    trials = counted(result.nfev, "trial")
    if nearest := result.nearest:
        return (
            f"None of {trials} is feasible. The nearest is trial {nearest.number}, whose "
            f"constraints are {listed(nearest.constraints, 4)}, where each should be 0 or less."
        )
    if result.best is None:
        return f"There is no best point after {trials}."
    if len(result.directions) > 1:
        return (
            f"Of {trials}, {len(result.front):,} are on the front, where no objective gains unless "
            f"another loses. A compromise is trial {result.best.number}, with {fun_text(result)}."
        )
    if result.noisy:
        return (
            f"After {trials}, the point of trial {result.best.number} is believed best, with an "
            f"estimate and standard error of {fun_text(result)}. The best value seen, "
            f"{result.best_seen:.6g}, is partly luck."
        )
    extreme = "highest" if result.maximize else "lowest"
    return f"The {extreme} value in {trials} is {result.fun:.6g}, at trial {result.best.number}."


def _findings(history: History, model: Model) -> Iterator[str]:
    if model.fit is None:
        yield model.obstacle
        return
    yield (
        f"A model of {len(model.rows)} trials that lie apart predicts {model.skill:.0%} of the "
        "variation in how held-out ones rank."
    )
    shown = [effect for effect in model.effects if effect.shown]
    if not shown:
        yield "Yet no single input can be shown to matter."
        return
    good = _good(history.losses[model.rows])
    worst = history.value_text(history.losses[model.rows][good].max())
    yield (
        f"The best {good.sum()} of them count as good: {worst} or "
        f"{'higher' if history.result.maximize else 'lower'}. These inputs matter:"
    )
    for effect in shown[:_MOST_NAMED]:
        yield BULLET + _effect(
            history, effect, good_range(history, effect.input, model.rows, good), good
        )
    if len(shown) > _MOST_NAMED:
        yield f"{BULLET}and {len(shown) - _MOST_NAMED} more."
    if others := sorted(effect.input for effect in model.effects if not effect.shown):
        names = [history.space.names[input] for input in others]
        named = ", ".join(names) if len(names) <= 5 else f"the other {len(names):,} inputs"
        yield f"No effect could be shown for {named}, which does not prove that there is none."
    yield "Ranges describe where this search looked: other good ones may exist."


def _good(losses: Array) -> Mask:
    """The best fifth, and all that gained 95% as much as the best over the typical early trial.

    Without the latter, a converged run would call only its last digits good.
    """
    return (ranks(losses) <= 0.2) | (losses <= near_best(losses, 0.05))


def _effect(history: History, effect: Effect, found: Range | None, good: Mask) -> str:
    input = effect.input
    evidence = "strong" if effect.doubt < DOUBT / 100 else "moderate"
    text = f"{history.space.names[input]} ({effect.share:.0%} of the effect, {evidence} evidence): "
    if found is None:
        text += "no one range of it stands out."
    else:
        text += f"good when it {found.words}. {_tally(found, good, 'were good')}"
    if not history.space.levels[input] and abs(history.centre[input] - 0.5) > 0.499:
        text += " The best point is at its bound, so better ones may lie beyond."
    return text


def _failures(history: History) -> Iterator[str]:
    rows = history.spread(np.ones(len(history.trials), dtype=bool))
    failed = np.isinf(history.losses[rows])
    if failed.any() and not failed.all() and (found := failing_range(history, rows, failed)):
        name = history.space.names[found.input]
        yield f"Failures gather where {name} {found.words}. {_tally(found, failed, 'failed')}"


def _tally(found: Range, hits: Mask, verb: str) -> str:
    inside, outside = hits[found.inside], hits[~found.inside]
    return (
        f"Of {counted(len(inside), 'trial')} there, {inside.sum()} {verb}, "
        f"against {outside.sum()} of {len(outside)} elsewhere."
    )
