"""A name that the data lacks is met with the nearest that it has, and an empty table with its cause."""

import pytest

import gspx
from gspx.cli import main


@pytest.fixture
def run(examples, capsys):
    def run(command, *flags):
        columns = ["--sequence", "customer", "--time", "date", "--item", "product"]
        main([command, str(examples / "orders.csv"), *columns, *flags])
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "arguments",
    [
        "predictors --event Printer",
        "funnel --steps paper->printr",
        "motifs --having PRINTER",
        "info --before printers",
        "info --where product=Printer",
    ],
)
def test_the_nearest_name_is_suggested_once(run, arguments):
    assert run(*arguments.split()).err.count("; did you mean 'printer'?") == 1


def test_a_kind_is_suggested(run, examples):
    said = run("funnel", "--steps", "devise", "--taxonomy", str(examples / "categories.csv")).err
    assert said == "gspx: warning: the data has no item 'devise'; did you mean 'device'?\n"


def test_half_an_arrow(run):
    assert run("funnel", "--steps", "printer > ink").err.count("between steps, write ->") == 1


def test_in_python(orders):
    with pytest.warns(gspx.SlipWarning, match="did you mean 'ink'"):
        assert "no sequences to search" in repr(gspx.motifs(orders.having("Ink")))


def test_that_no_pattern_passed_is_said_in_every_format(run):
    flags = ["-p", "paper -> phone", "--against-chance", "--significant"]
    assert "chance (1 tested)" in run("count", *flags).out
    out, err = run("count", *flags, "--format", "jsonl")
    assert not out and "chance (1 tested)" in err
