"""Trials in a CSV file, for people who run experiments by hand."""

from lamcts.sheets.reading import Sheet, read_sheet
from lamcts.sheets.telling import News, find_news
from lamcts.sheets.writing import append_trials, new_sheet, write_history

__all__ = [
    "News",
    "Sheet",
    "append_trials",
    "find_news",
    "new_sheet",
    "read_sheet",
    "write_history",
]
