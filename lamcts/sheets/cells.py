"""Numbers and text as spreadsheets spell them."""

import re
from decimal import Decimal

FAILED = "failed"

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_SPACED = re.compile(r"[+-]?\d{1,3}([ '\N{RIGHT SINGLE QUOTATION MARK}\xa0\u202f]\d{3})+([.,]\d*)?")
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{mark}\d*)?")
    for mark, group in (".,", ",.")
}


def is_number(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None


def readings(cell: str) -> dict[str, str]:
    """The plain number that a cell holds under each decimal mark that makes it one."""
    text = cell.replace("\N{MINUS SIGN}", "-")
    if _SPACED.fullmatch(text):
        text = re.sub(r"[^\d.,+-]", "", text)
    found = {}
    for mark, group in (".,", ",."):
        ungrouped = text.replace(group, "") if _GROUPED[mark].fullmatch(text) else text
        if group not in ungrouped and is_number(plain := ungrouped.replace(mark, ".")):
            found[mark] = plain
    return found


def plain_number(cell: str, mark: str | None) -> str:
    """A number as Python spells it, in a sheet with this decimal `mark`. Other text is kept."""
    found = readings(cell)
    if len(set(found.values())) < 2:
        return next(iter(found.values()), cell)
    if mark is None or mark not in cell:
        whole, fraction = re.split("[.,]", cell)
        raise ValueError(
            f"{cell!r} could have a decimal mark or a thousands separator: "
            f"write {cell}0 for the one or {whole}{fraction} for the other"
        )
    return found[mark]


def rounding_interval(shown: str) -> tuple[float, float]:
    """The numbers that look like `shown` with as few digits."""
    number = float(shown)
    last_digit = float(f"1e{Decimal(shown).as_tuple().exponent}")
    slack = last_digit / 2 + 1e-14 * abs(number)  # spreadsheets cut numbers off at 15 digits
    return number - slack, number + slack


def could_show(shown: str, exact: str) -> bool:
    """Whether `shown` is `exact`, perhaps rounded."""
    if not (is_number(shown) and is_number(exact)):
        return shown == exact
    low, high = rounding_interval(shown)
    return low <= float(exact) <= high


def as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    risky = text.startswith(_FORMULA_STARTS) or text.lstrip(" '").startswith(_FORMULA_STARTS)
    return f"'{text}" if risky and not is_number(text) else text


def from_text(cell: str) -> str:
    """The inverse of `as_text`, without the spaces around a cell."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and as_text(cell[1:]) == cell else cell
