import csv
import json
from pathlib import Path

import pytest

from lamcts import Choice, Study, optimize
from lamcts.nas import NasBench101
from lamcts.study import Outcome, read_journal

TOML = """
method = "random"
maximize = true
[parameters]
temperature = { low = 20, high = 80 }
stirs = { type = "int", low = 1, high = 9 }
solvent = { choices = ["water", "éther"] }
dose = { low = 0.001, high = 1, log = true, when = { solvent = "water" } }
"""
ASKED = [
    {"temperature": 52.3712345678, "stirs": 3, "solvent": "water", "dose": 0.0123456789},
    {"temperature": 31.0987654321, "stirs": 8, "solvent": "éther"},
    {"temperature": 77.5, "stirs": 1, "solvent": "éther"},
]
HEADER = "trial,temperature,stirs,solvent,dose,result\n"
ROWS = (
    "0,52.3712345678,3,water,0.0123456789,1234.5\n"
    "1,31.0987654321,8,éther,,failed\n"
    "2,77.5,1,éther,,\n"
    ",95.25,2,éther,,-0.25\n"
)
CLEAN = HEADER + ROWS
STORED = [
    (ASKED[0], "ok", 1234.5),
    (ASKED[1], "failed", None),
    (ASKED[2], "pending", None),
    ({"temperature": 95.25, "stirs": 2, "solvent": "éther"}, "ok", -0.25),
]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def lab(cli):
    """A study with three pending trials."""
    Path("study.toml").write_text(TOML, "utf-8")
    cli.text("ask", "study.toml", "-n", "3")
    Path("study.csv").unlink()
    header = Path("study.jsonl").read_text().splitlines()[0]
    asks = [json.dumps({"event": "ask", "trial": i, "x": x}) for i, x in enumerate(ASKED)]
    Path("study.jsonl").write_text("\n".join([header, *asks, ""]))
    return cli


def save(text, encoding="utf-8"):
    Path("study.csv").write_bytes(text.encode(encoding))


def stored():
    return [(t.x, t.status, t.value) for t in read_journal("study.jsonl").trials]


def table(path="study.csv", **dialect):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def test_rounds_of_ask_and_tell_share_one_sheet(cli):
    Path("study.toml").write_text("seed = 0\nbounds = [[0, 1], [2, 2], [-5, 5]]")
    for done in (3, 6, 9):
        asked = cli.json("ask", "study.toml", "-n", "3")["trials"]
        rows = table()
        assert [float(row["x[2]"]) for row in rows[-3:]] == [trial["x"][2] for trial in asked]
        lines = [",".join([*list(row.values())[:-1], row["x[0]"]]) for row in rows]
        save("\n".join([",".join(rows[0]), *lines]))
        told = cli.json("tell", "study.toml")
        assert (told["told"], told["known"], told["nfev"]) == (3, done - 3, done)
    assert told["fun"] == min(float(row["x[0]"]) for row in rows)


@pytest.mark.parametrize(
    "text, encoding",
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace("é", "e\N{COMBINING ACUTE ACCENT}"), "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (EUROPEAN, "utf-8"),
        ("sep=;\n" + EUROPEAN.replace("1234,5", "1.234,5"), "utf-8"),
        (CLEAN.replace("1234.5", '"1,234.50"').replace("-", "\N{MINUS SIGN}"), "utf-8"),
        (CLEAN.upper().replace(",", " , "), "utf-8"),
        ("Results, week 3\n,,,\n\n" + CLEAN.replace("\n", "\n,,,,,\n"), "utf-8"),
        (HEADER + "".join(reversed(ROWS.splitlines(keepends=True))), "utf-8"),
        ("\n".join(",".join(["note", *r.split(",")[::-1]]) for r in CLEAN.split()), "utf-8"),
        (CLEAN.replace("712345678", "7").replace("0.0123456789", "1.23E-02"), "utf-8"),
        ("\n".join(row.partition(",")[2] for row in CLEAN.split()), "utf-8"),
    ],
)
def test_however_a_sheet_is_saved_it_is_stored_once_and_can_be_extended(lab, text, encoding):
    save(text, encoding)
    assert lab.json("tell", "study.toml")["outside"] == [3]
    assert stored() == STORED
    save(CLEAN)
    assert lab.json("tell", "study.toml")["known"] == 3
    save(text, encoding)
    lab.text("ask", "study.toml", "-n", "4")
    assert Path("study.csv").read_bytes().startswith(text.encode(encoding))
    before = Path("study.jsonl").read_bytes()
    assert lab.json("tell", "study.toml")["pending"] == 5
    assert Path("study.jsonl").read_bytes() == before


def test_an_edit_is_stored_and_shown(lab):
    save(HEADER + "0,52,3,water,0.012346,7\n1,31.0987654321,8,water,0.5,8\n")
    assert "Trial 0 was asked at temperature=52.3712" in lab.text("tell", "study.toml")
    assert stored()[0] == (ASKED[0] | {"temperature": 52}, "ok", 7)
    assert stored()[1] == (ASKED[1] | {"solvent": "water", "dose": 0.5}, "ok", 8)
    assert lab.json("tell", "study.toml")["known"] == 2


def test_repeats_of_earlier_work_all_count_but_only_once(lab):
    row = ",40.123456,2,éther,,3.141592\n"
    for rows, added in ((row * 2, 2), (row * 3, 1), (",40.12,2,éther,,3.142\n" * 3, 0)):
        save(HEADER + rows)
        assert lab.json("tell", "study.toml")["added"] == added
    save(HEADER + ",40,2,éther,,3\n")
    assert "looks like trial 3" in lab.error("tell", "study.toml")
    save(HEADER + ",40.0,2,éther,,3.0\n")
    assert lab.json("tell", "study.toml")["added"] == 1


@pytest.mark.parametrize(
    "text, message",
    [
        (CLEAN.replace("-0.25", "n/a"), "row 5: the result 'n/a' is not a number"),
        (CLEAN.replace("-0.25", "1e999"), "row 5: the result '1e999' is not a number"),
        (CLEAN.replace("-0.25", '"1,234"'), "row 5: '1,234' could have a decimal mark or"),
        (EUROPEAN.replace("-0,25", "1.234"), "row 5: '1.234' could have a decimal mark or"),
        (CLEAN.replace("-0.25", "3,5"), "row 5: it has 7 cells"),
        (CLEAN.replace("95.25", '"95.25'), "row 5: its quotation marks"),
        (CLEAN.replace("95.25", "hot"), "row 5: parameter 'temperature': 'hot' is not a number"),
        (CLEAN.replace(",8,éther", ",8,oil"), "row 3: parameter 'solvent': 'oil' is not a choice"),
        (CLEAN.replace(",8,", ",8.5,"), "row 3: parameter 'stirs'"),
        (CLEAN.replace(",95", "9,95"), "row 5: this study has no trial '9'"),
        (CLEAN.replace(",95", "0,95"), "row 5: trial 0 has a result in row 2 too"),
        (CLEAN.replace("31.0987654321", "310987654321"), "without its decimal point"),
        (CLEAN.replace("stirs", "stir"), "no column named stirs"),
        (CLEAN.replace("result", "result,Result"), "two columns named result"),
        ("PK\3\4\0\0\0", "save the sheet as CSV"),
        ("", "no column named temperature"),
    ],
)
def test_a_bad_sheet_is_explained_and_nothing_is_stored(lab, text, message):
    save(text)
    before = Path("study.jsonl").read_bytes()
    assert message in lab.error("tell", "study.toml")
    assert Path("study.jsonl").read_bytes() == before


def test_a_changed_result_is_not_ignored(lab):
    save(CLEAN)
    lab.text("tell", "study.toml")
    save(CLEAN.replace("1234.5", "1243.5"))
    assert "row 2: trial 0 was told before, with 1234.5" in lab.error("tell", "study.toml")


def test_no_command_overwrites_results_that_are_only_in_the_sheet(lab):
    save(CLEAN)
    assert "run `lamcts tell` first" in lab.error("ask", "study.toml")
    assert "name another file" in lab.error("report", "study.toml", "--csv", "study.csv")
    assert "name another file" in lab.error("report", "study.toml", "--html", "study.jsonl")
    assert Path("study.csv").read_text("utf-8") == CLEAN


def test_a_lost_sheet_can_be_written_again_with_decimal_commas(lab):
    for _ in range(2):
        lab.text("ask", "study.jsonl", "--pending", "--decimal-comma")
    rows = table(delimiter=";")
    assert [row["temperature"] for row in rows] == ["52,3712345678", "31,0987654321", "77,5"]


def test_an_exhausted_space_is_said_so(cli):
    Path("study.toml").write_text("[parameters]\nresult = { choices = [true, false] }")
    assert len(cli.json("ask", "study.toml", "-n", "5")["trials"]) == 2
    assert list(table()[0]) == ["trial", "result", "result_"]
    assert "exhausted" in cli.error("ask", "study.toml")


def test_a_report_of_a_running_study_holds_no_formula_and_can_be_told_back(cli):
    choices = ["=1+1", "@SUM(A1)", "-x", "'=quoted", -0.5, "1,234"]
    with Study({"+f": Choice(choices)}, budget=9, method="random", journal="run.jsonl") as study:
        *finished, failed, _ = study.ask(6)
        for trial in finished:
            study.tell(trial, -trial.number)
        study.tell(failed, Outcome(reason="=HYPERLINK(1)"))
        for _ in range(2):
            state = cli.json("report", "run.jsonl", "--csv", "all.csv")
    assert (state["fun"], state["nfev"], state["pending"], state["budget"]) == (-3, 5, 1, 9)
    rows = table("all.csv")
    written = {"'=1+1", "'@SUM(A1)", "'-x", "''=quoted", "-0.5", "1,234"}
    assert {row["'+f"] for row in rows} == written
    assert (rows[4]["result"], rows[4]["reason"]) == ("failed", "'=HYPERLINK(1)")
    assert cli.json("tell", "run.jsonl", "all.csv")["known"] == 5


class OwnCells(NasBench101):
    kind = "unknown to the command"


@pytest.mark.parametrize("space", [NasBench101(), OwnCells()])
def test_an_architecture_search_can_be_reported(cli, space):
    result = optimize(lambda x: len(x.ops), space, budget=12, method="random", journal="run.jsonl")
    state = cli.json("report", "run.jsonl", "--csv", "all.csv", "--html", "report.html")
    assert state["x"] == space.dump(result.x)
    assert [space.load(json.loads(row["x"])) for row in table("all.csv")] == [
        trial.x for trial in result.trials
    ]
    assert "<html" in Path("report.html").read_text("utf-8")
