"""Brings a fresh strategy to where the one that wrote a journal stood, without calling `f`."""

from collections.abc import Callable

from lamcts.study.records import Event, Record
from lamcts.study.searcher import Searcher

Start = Callable[[int], Searcher]


def told(start: Start, records: list[Record]) -> Searcher:
    """A searcher that knows the trials but proposed none of them. This is fast."""
    searcher = start(sum(record.opens_trial for record in records))
    searcher.learn(records)
    return searcher


def replayed(start: Start, records: list[Record]) -> Searcher | None:
    """A searcher that has made the recorded proposals again, or None if it would make others."""
    restart = max((i for i, r in enumerate(records) if r.event is Event.RESTART), default=0)
    searcher = told(start, records[:restart])
    for record in records[restart:]:
        if record.event is Event.ASK:
            x = searcher.propose()
            if x is None or searcher.space.dump(x) != searcher.space.dump(record.x):
                return None
        searcher.learn([record])
    return searcher
