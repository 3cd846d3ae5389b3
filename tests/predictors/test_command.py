import io
import json

import numpy as np
import polars as pl
import pytest

import gspx
from gspx.cli import main

COLUMNS = ["--sequence", "case", "--time", "step", "--item", "item"]


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    rng = np.random.default_rng(0)
    items, age = rng.choice(list("abcdefgh"), (300, 4)), rng.integers(20, 80, 300)
    cost = 5 * (items == "a").any(axis=1) + age / 10 + rng.normal(size=300)
    columns = {"case": range(300), "step": [[0, 1, 2, 3]] * 300, "item": items.tolist(), "age": age}
    path = tmp_path_factory.mktemp("predictors") / "log.csv"
    pl.DataFrame(columns | {"cost": cost}).explode("step", "item").write_csv(path)
    return path, items.tolist(), cost, age


def rows(capsys, *arguments):
    assert main([*map(str, arguments), "--format", "jsonl"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_an_outcome_and_what_to_adjust_for_from_standard_input(log, capsys, monkeypatch):
    path, sequences, cost, age = log
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    flags = ["--outcome", "cost", "--adjust", "age", "--holdout", "40%", "--seed", 3, "--top-k", 2]
    expected = gspx.predictors(sequences, cost, top_k=2, holdout=0.4, seed=3, adjust=age)
    assert expected[0].elements == (("a",),)
    assert rows(capsys, "predictors", "-", *COLUMNS, *flags) == expected.to_polars().to_dicts()


def test_a_table_says_which_label_counts(examples, capsys):
    columns = ["--sequence", "customer", "--time", "date", "--item", "product"]
    assert main(["predictors", str(examples / "orders.csv"), *columns, "--outcome", "account"]) == 0
    assert capsys.readouterr().out.startswith("with, without: the share that is 'guest'\nsupport")
    assert main(["predictors", str(examples / "orders.csv"), *columns, "--event", "lamp"]) == 0
    assert capsys.readouterr().out.endswith("No pattern holds up on the 60 held-out sequences.\n")


@pytest.mark.parametrize("shaping", [[], ["--first", "2d", "--collapse", "--untimed"]], ids=str)
def test_the_duration_is_that_of_the_whole_sequence(examples, orders, capsys, shaping):
    flags = ["--sequence", "customer", "--time", "date", "--item", "product", "--having", "phone"]
    flags += ["--duration", "--holdout", 0, *shaping]
    found, db = rows(capsys, "predictors", examples / "orders.csv", *flags), orders.having("phone")
    expected = gspx.predictors(db.first("2d").collapse() if shaping else db, orders.durations(), holdout=0)
    assert found and found == expected.to_polars().to_dicts()


def test_an_event(log, capsys):
    flags = ["--event", "a,b", "--observe", 1, "--holdout", 0, "--min-support", 5, "--max-items", 1]
    expected = gspx.predictors(log[1], event=["a", "b"], observe=1, holdout=0, min_support=5, max_items=1)
    assert len(expected) > 1
    assert rows(capsys, "predictors", log[0], *COLUMNS, *flags) == expected.to_polars().to_dicts()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "--outcome --event --duration is required"),
        (["--outcome", "cost", "--observe", "1"], "observe needs event"),
        (["--outcome", "cost", "--holdout", "2"], "holdout must"),
        (["--outcome", "price"], "price"),
    ],
)
def test_bad_flags(log, capsys, flags, words):
    assert main(["predictors", str(log[0]), *COLUMNS, *flags]) == 2
    assert words in capsys.readouterr().err


def test_contrast_sees_only_what_came_before_the_match(tmp_path, capsys):
    path = tmp_path / "log.txt"
    path.write_text("cause x y x after y\n" * 10 + "x other y\n" * 10)
    found = rows(
        capsys, "contrast", path, "--holds", "x -> y", "--max-gap", 1, "--min-support", 1, "--max-items", 1
    )
    supports = {row["pattern"]: (row["support_yes"], row["support_no"]) for row in found}
    assert supports == {"(cause)": (10, 0), "(x)": (0, 10), "(other)": (0, 10), "(y)": (0, 10)}
