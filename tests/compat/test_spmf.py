import subprocess
import sys

import pytest
from compat.spmf_cases import PARAMETERS, cases, parse

from gspx.cli import main
from gspx.compat import spmf

DATA = "1 -1 2 3 -1 -2\n1 -1 4 -1 2 3 -1 -2\n4 -1 -2\n"


@pytest.fixture
def run(tmp_path, capsys):
    """The lines written, or the message of a refusal."""

    def run(algorithm, *arguments, data=DATA):
        source, target = tmp_path / "in.txt", tmp_path / "out.txt"
        source.write_text(data)
        target.write_text("old")
        code = main(["spmf", "run", algorithm, str(source), str(target), *arguments])
        printed = capsys.readouterr()
        if code == 0:
            assert printed == ("", "")
            return target.read_text().splitlines()
        assert (code, target.read_text()) == (2, "old")
        return printed.err

    return run


@pytest.mark.parametrize("algorithm", PARAMETERS)
def test_against_brute_force(algorithm, tmp_path):
    for case in cases(algorithm, 10):
        assert parse(case.ours(tmp_path)) == case.right(), case


def test_each_family_ends_its_lines_as_the_jar_does(run):
    assert run("ClaSP", "60%", "true") == ["4 -1 #SUP: 2 #SID: 1 2 ", "1 -1 2 3 -1 #SUP: 2 #SID: 0 1 "]
    assert run("VMSP", "0.6", "", "", "1") == ["4 -1 #SUP: 2 #SID: 1 2", "1 -1 2 3 -1 #SUP: 2 #SID: 0 1"]
    assert run("MaxSP", "0.6") == ["4 -1  #SUP: 2", "1 -1 2 3 -1  #SUP: 2"]


def test_no_patterns_give_an_empty_file(run):
    assert run("VMSP", "100%", "", "1", "true") == []


@pytest.mark.parametrize(("share", "held", "total"), [("0.07", 7, 100), ("7%", 7, 100), (str(5 / 6), 5, 6)])
def test_a_share_is_not_rounded_past_its_count(run, share, held, total):
    assert run("GSP", share, data="1 -1 -2\n" * held + "-2\n" * (total - held)) == [f"1 -1 #SUP: {held}"]


def test_ids_of_several_widths_over_several_batches(run, monkeypatch):
    monkeypatch.setattr(spmf, "_WORDS_AT_ONCE", 50)
    ids = " ".join(map(str, range(120)))
    lines = run("SPAM", "1", "", "", "", "true", data="1 -1 2 -1 -2\n" * 120)
    assert lines == [f"{pattern} -1 #SUP: 120 #SID: {ids}" for pattern in ("1", "2", "1 -1 2")]


def test_gaps_count_positions_even_with_times(run):
    assert run("SPAM", "1", "2", "", "1", data="<0> 1 -1 <50> 2 -1 -2\n") == ["1 -1 2 -1 #SUP: 1"]


def test_items_are_numbers(run):
    assert run("GSP", "1", data="007 -1 -2\n7 -1 -2\n") == ["7 -1 #SUP: 2"]
    assert "'a' is not" in run("GSP", "1", data="a -1 -2\n")


def test_a_converted_file_gives_names(run):
    header = "@ITEM=1=red wine\n@ITEM=2=tea\n@ITEM=-1=|\n"
    assert (
        run("CloSpan", "0.6", data=f"@CONVERTED_FROM_TEXT\n{header}{DATA}")[1] == "red wine | tea 3 | #SUP: 2"
    )
    assert run("CloSpan", "0.6", data=header + DATA)[1] == "1 -1 2 3 -1 #SUP: 2"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Apriori", "0.5"], "these work: GSP, PrefixSpan, SPADE, CM-SPADE, SPAM, CM-SPAM, ClaSP"),
        (["PrefixSpan"], "minsup is missing: PrefixSpan takes minsup [max_length] [show_ids]"),
        (["GSP", "2"], "minsup must be a share"),
        (["GSP", "-0.5"], "minsup must be a share"),
        (["GSP", "0.5", "yes"], "show_ids must be true or false"),
        (["GSP", "0.5", "true", "3"], "too many arguments"),
        (["PrefixSpan", "0.5", "0"], "max_length must be a whole number of 1 or more"),
        (["SPAM", "0.5", "3", "2"], "must not be more than"),
        (["CM-SPAM", "0.5", "", "", "1;2"], "required_items must be items such as"),
        (["TKS", "0.5"], "k must be a whole number"),
    ],
)
def test_refusals(run, arguments, message):
    assert message in run(*arguments)


def test_standard_streams_without_heavy_imports():
    script = (
        "import sys; from gspx.cli import main; main('spmf run MaxSP - - 0.6 true'.split());"
        "print({'polars', 'scipy', 'pandas'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], input=DATA, text=True, capture_output=True)
    assert done.stdout == "4 -1  #SUP: 2 #SID: 1 2 \n1 -1 2 3 -1  #SUP: 2 #SID: 0 1 \nset()\n"
