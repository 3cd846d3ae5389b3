"""The flags and the command of streams, sessions and funnels give what Python gives."""

import io

import polars as pl
import pytest

import gspx
from gspx.cli import main


@pytest.fixture
def run(examples, capsys):
    def run(command, *arguments):
        log = [str(examples / "orders.csv"), "--sequence", "customer", "--time", "date", "--item", "product"]
        return main([command, *log, *arguments]), *capsys.readouterr()

    return run


def printed(table):
    table.dump(text := io.BytesIO(), "table")
    return 0, text.getvalue().decode(), ""


def test_shaping_flags_apply_in_a_fixed_order(run, orders):
    flags = "--untimed --collapse --sessions 20d --first 200d --before ink,mouse --max-gap 1 --min-support 2"
    shaped = orders.before(["ink", "mouse"]).first("200d").sessions("20d").collapse().untimed()
    assert run("mine", *flags.split()) == printed(gspx.mine(shaped, 2, max_gap=1))


def test_info_says_how_the_log_was_shaped(run, orders):
    code, out, _ = run("info", "--sessions", "30d")
    assert code == 0 and "sessions at pauses over 30d" in out and f" {len(orders.sessions('30d'))}\n" in out


def test_funnel(run, orders):
    expected = gspx.funnel(orders, [{"phone", "case"}, "charger"], max_gap="7d")
    assert run("funnel", "--steps", "phone, case -> charger", "--max-gap", "7d") == printed(expected)


def test_tables_in_place_of_the_patterns(run, orders, tmp_path):
    found, flags = gspx.mine(orders, 25), ["--min-support", "25"]
    assert run("mine", *flags, "--gaps") == printed(found.gaps())
    assert run("mine", *flags, "--against-chance") == printed(found.against_chance())
    clear = found.against_chance(significant=True)
    assert clear and run("mine", *flags, "--against-chance", "--significant") == printed(clear)
    path, flags = tmp_path / "chance.parquet", ["--against-chance", "--shuffles", "3", "--seed", "7"]
    assert run("count", "-p", "phone -> charger", *flags, "-o", str(path))[0] == 0
    expected = gspx.evaluate(orders, [["phone", "charger"]]).against_chance(3, 7)
    assert pl.read_parquet(path).equals(expected.to_polars())


def test_counting(run, orders):
    found, flags = gspx.mine(orders, 25, counting="occurrences"), ["--counting", "occurrences"]
    assert run("mine", "--min-support", "25", *flags) == printed(found)
    assert run("rules", "--min-support", "25", *flags) == printed(found.rules())
    assert run("match", "-p", "ink", *flags) == printed(found[[found.texts().index("(ink)")]].occurrences())


def test_a_support_out_of_reach(run):
    assert "--counting occurrences" in run("mine", "--min-support", "201")[2]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("mine --min-support 5% --counting occurrences", "not a share"),
        ("mine --top-k 5 --sessions 30", "needs a unit"),
        ("mine --top-k 5 --first soon", "first must be"),
        ("mine --top-k 5 --significant", "needs --against-chance"),
        ("mine --top-k 5 --seed 1", "needs --against-chance"),
        ("mine --top-k 5 --against-chance --shuffles 0", "shuffles must be"),
        ("mine --top-k 5 --against-chance --format spmf", "cannot write"),
        ("mine --top-k 5 --spark local --collapse", "--collapse cannot go with --spark"),
        ("mine --top-k 5 --spark local --gaps", "--gaps cannot go with --spark"),
        ("rules --top-k 5 --counting occurrences --sort lift", "no lift"),
        ("rules --top-k 5 --counting occurrences --min-lift 2", "no lift"),
        ("funnel --steps phone->", "empty element"),
    ],
)
def test_bad_input(run, arguments, words):
    code, out, err = run(*arguments.split())
    assert (code, out) == (2, "") and words in err


def test_commas_between_steps_are_warned_of(run):
    assert "put -> between steps" in run("funnel", "--steps", "phone, charger")[2]


@pytest.mark.parametrize("suffix", ["json", "parquet"])
def test_another_table_is_no_saved_result(run, orders, tmp_path, suffix):
    gspx.mine(orders, 25).rules().write(path := tmp_path / f"rules.{suffix}")
    code, _, err = run("count", "--patterns", str(path))
    assert code == 2 and "is a plain table" in err


def test_a_contrast_needs_no_support(run, orders):
    flags = ["--group", "account", "--having", "printer"]
    db = orders.having("printer")
    assert run("contrast", *flags) == printed(gspx.contrast(db))
    expected = gspx.contrast(db, min_support=5, distinct=True)
    assert expected and run("contrast", *flags, "--min-support", "5", "--distinct") == printed(expected)
