import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lamcts.sheets.cells import as_text, could_show, from_text, is_number, plain_number

finite = st.floats(-1e300, 1e300)
repeatable = settings(deadline=None, derandomize=True)


@repeatable
@given(finite, st.sampled_from(".,"))
def test_a_number_is_read_back_under_either_decimal_mark(number, mark):
    assert float(plain_number(repr(number).replace(".", mark), mark)) == number


@repeatable
@given(finite, st.sampled_from(["{:.2f}", "{:.0f}", "{:.2E}", "{:.15g}"]))
def test_a_rounded_number_is_recognised(number, layout):
    assert could_show(layout.format(number), repr(number))


def test_another_number_is_not_taken_for_a_rounded_one():
    assert not could_show("50", "52.37")
    assert not could_show("52.0", "52.37")


@repeatable
@given(st.text("=+-@' \ta1").map(str.strip))
def test_text_never_starts_a_formula_and_comes_back(text):
    cell = as_text(text)
    assert is_number(cell) or not cell.startswith(("=", "+", "-", "@"))
    assert from_text(cell) == text


@pytest.mark.parametrize("cell", ["1 234,5", "1'234.5", "1.234,5", "1,234.5", "1,2345E3"])
def test_unmistakable_numbers_need_no_decimal_mark_to_be_known(cell):
    assert float(plain_number(cell, None)) == 1234.5
