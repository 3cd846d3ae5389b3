import subprocess
import sys

import pytest

import gspx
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


@pytest.mark.parametrize(
    ("flags", "heading", "answer"),
    [
        ("--max-gap 30d --exclude case", "Motifs", lambda db: gspx.motifs(db, max_gap="30d", exclude="case")),
        ("--top-k 30", "Patterns", lambda db: gspx.mine(db, top_k=30)),
        (
            "--event ink --top-k 2 --min-support 9 --seed 1",
            "Predictors",
            lambda db: gspx.predictors(db, event="ink", top_k=2, min_support=9, seed=1),
        ),
        ("--steps phone->charger", "Funnel", lambda db: gspx.funnel(db, ["phone", "charger"])),
    ],
)
def test_the_flags_choose_the_page(run, report, orders, orders_file, tmp_path, flags, heading, answer):
    assert run(orders_file, *COLUMNS, *flags.split()) == report(answer(orders))
    assert f"<h1>{heading} in orders.csv</h1>" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_a_contrast(run, orders_file):
    content = run(orders_file, *COLUMNS, "--holds", "ink", "--min-support", 10)
    assert (content["kind"], content["groups"]) == ("contrast", ["no", "yes"])


def test_a_typed_pattern(run, found, orders_file):
    content = run(orders_file, *COLUMNS, "-p", "printer -> ink", "--max-gap", "30d")
    assert content["patterns"]["support"] == [found.support(["printer", "ink"])]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--min-support 5", "-o/--output"),
        ("--min-support 5 -o -", "goes to a file"),
        ("--min-support 5 -o missing/r.html", "no such folder"),
        ("--min-support 5 -o r.html --limit 0", "limit must be"),
        ("-o r.html --closed", "--closed is not for motifs"),
        ("-o r.html --observe 3d", "--observe is not for motifs"),
        ("-o r.html -p phone --min-support 5", "--min-support cannot go with --pattern"),
        ("-o r.html -p phone --seed 1", "--seed cannot go with --pattern"),
        ("-o r.html --top-k 5 --seed 1", "--seed cannot go with --top-k"),
        ("-o r.html --top-k 5 --distinct", "--distinct cannot go with --top-k"),
        ("-o r.html --event ink --closed", "--closed cannot go with --event"),
        ("-o r.html --event ink --holds ink", "--holds cannot go with --event"),
        ("-o r.html --steps ink --backend python", "--backend cannot go with --steps"),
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


def test_the_page_records_what_was_left_out(run, orders_file, capsys):
    overview = run(orders_file, *COLUMNS, "--where", "account=member", "--event", "ink", "--observe", "9d")[
        "overview"
    ]
    assert ["where", "account = member"] in overview["settings"]
    [note] = overview["notes"]
    assert note.startswith("Of 106 sequences, ") and note in capsys.readouterr().err


def test_neither_where_nor_a_suggestion_names_an_excluded_item(run, orders_file):
    kept = ["--where", "product=ink", "--where", "product=printer"]
    content = run(orders_file, *COLUMNS, *kept, "--exclude", "printer", "--steps", "ink -> printr")
    assert content["overview"]["notes"] == ["The data has no item 'printr'."]
    assert "printer" not in str(content)


def test_examples_name_their_outcome(run, orders_file):
    content = run(orders_file, *COLUMNS, "--outcome", "account", "--holdout", 0)
    assert set(content["examples"]["tags"]) == {"outcome: guest", "outcome: member"}
