"""Which inputs matter."""

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from lamcts.report.history import history_of
from lamcts.report.model import model_of
from lamcts.report.style import BLUE, GREY, axes, note, plain, tidy

if TYPE_CHECKING:
    from lamcts.study import Result

_MOST_BARS = 15


def plot_importance(result: "Result", ax: Axes | None = None) -> Axes:
    """Each input's share of the effect on the value. A hollow bar could be due to chance."""
    model, ax = model_of(history_of(result)), axes(ax)
    if model.fit is None:
        return note(ax, model.obstacle)
    effects = model.effects[:_MOST_BARS]
    for shown, label in ((True, "shown to matter"), (False, "could be chance")):
        if bars := {i: e.share for i, e in enumerate(effects) if e.shown == shown}:
            fill, edge = (BLUE, BLUE) if shown else ("white", GREY)
            drawn = ax.barh(list(bars), list(bars.values()), 0.7, fc=fill, ec=edge, label=label)
            ax.bar_label(drawn, fmt="{:.0%}", padding=3, fontsize="small")
    ax.set_yticks(range(len(effects)), [plain(result.space.names[e.input]) for e in effects])
    ax.set_ylim(max(len(effects), 4) - 0.5, -0.5)
    ax.margins(x=0.1)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    largest = f"; the largest {len(effects)} of {len(model.effects):,}"
    ax.set_xlabel("Share of the effect" + largest * (len(effects) < len(model.effects)))
    ax.set_title(f"From a model that predicts {model.skill:.0%} of the variation", size="medium")
    ax.legend(loc="lower right")
    tidy(ax)
    ax.grid(False, axis="y")
    return ax
