import subprocess
import sys

import pytest

from gspx.cli import main

COLUMNS = ["--sequence", "customer", "--time", "date", "--item", "product"]


@pytest.fixture
def run(tmp_path, content_of):
    def run(*arguments):
        assert main(["report", *map(str, arguments), "-o", str(tmp_path / "out.html")]) == 0
        return content_of(tmp_path / "out.html")

    return run


def test_it_mines_and_reports_as_python_does(run, report, found, orders_file, tmp_path):
    flags = ["--min-support", 5, "--max-gap", "30d", "--limit", 30, "--examples", 1]
    assert run(orders_file, *COLUMNS, *flags) == report(found, limit=30, examples=1)
    assert "<h1>Patterns in orders.csv</h1>" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_a_saved_result_alone_and_with_its_data(run, report, found, orders_file, tmp_path):
    found.write(saved := tmp_path / "found.parquet")
    alone = run(saved, "--title", "Spring")
    assert "<h1>Spring</h1>" in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert (alone["total"], "gaps" in alone) == (len(found), False)
    assert run(orders_file, *COLUMNS, "--patterns", saved)["gaps"] == report(found)["gaps"]


def test_a_typed_pattern(run, found, orders_file):
    content = run(orders_file, *COLUMNS, "-p", "printer -> ink", "--max-gap", "30d")
    assert content["patterns"]["supports"] == [found.support(["printer", "ink"])]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--min-support 5", "-o/--output"),
        ("--min-support 5 -o -", "goes to a file"),
        ("--min-support 5 -o missing/r.html", "no such folder"),
        ("--min-support 5 -o r.html --limit 0", "limit must be"),
        ("-o r.html", "give min_support"),
        ("-o r.html -p phone --min-support 5", "--min-support is for mining"),
        ("-o r.html -p phone --closed", "--closed is for mining"),
    ],
)
def test_bad_flags(orders_file, tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(["report", str(orders_file), *COLUMNS, *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_help_does_not_import_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "gspx", "report", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--examples" in done.stdout
    assert "numpy" not in done.stderr
