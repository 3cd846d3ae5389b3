import io
import json
import os
import subprocess
import sys

import polars as pl
import pytest

import gspx
from gspx.cli import main
from gspx.cli.item_names import ItemNames
from gspx.options.plan import MiningOptions

GSPX = [sys.executable, "-m", "gspx"]


@pytest.fixture
def log(examples):
    return [str(examples / "orders.csv"), "--sequence", "customer", "--time", "date", "--item", "product"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, *capsys.readouterr()

    return run


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


def test_the_table_has_the_most_frequent_first(run, log):
    code, out, err = run("mine", *log, "--min-support", "15%", "--max-gap", "30d", "--min-items", 2)
    assert (code, err) == (0, "")
    assert out.splitlines()[:2] == ["support  share  pattern", "     78  39.0%  (phone) → (charger)"]


@pytest.mark.parametrize(
    "options",
    [
        {"min_gap": "3d", "max_gap": "40d", "window": "2d", "max_span": "50d"},
        {"min_items": 2, "max_items": 3, "max_elements": 2, "max_element_size": 1},
        {"include": "phone", "exclude": "case", "starts_with": "phone", "ends_with": "charger"},
        {"closed": True, "top_k": 9, "backend": "hashtree", "n_jobs": 1},
        {"maximal": True, "max_patterns": 10**6, "memory_limit": "1GB", "timeout": "1m"},
    ],
    ids=str,
)
def test_flags_mirror_the_options(run, log, orders, options):
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]
    _, out, _ = run("mine", *log, "--min-support", 8, "--format", "jsonl", *flags)
    found = gspx.mine(orders, 8, **options)
    assert len(found)
    assert [(row["pattern"], row["support"]) for row in rows(out)] == [(str(p), p.support) for p in found]


def test_every_option_has_a_flag(capsys):
    with pytest.raises(SystemExit):
        main(["mine", "--help"])
    text = capsys.readouterr().out
    assert [name for name in MiningOptions.__annotations__ if f"-{name.replace('_', '-')}" not in text] == []


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        ("", 2, "min_support"),
        ("--min-support 0", 2, "min_support"),
        ("--min-support 150%", 2, "min_support"),
        ("--min-support 5 --max-gap 30", 2, "needs a unit"),
        ("--min-support 5 --max-gap -1", 2, "negative"),
        ("--min-support 5 --max-items x", 2, "--max-items"),
        ("--min-support 5 --frobnicate", 2, "--frobnicate"),
        ("--min-support 5 --format xml", 2, "xml"),
        ("--min-support 5 -o missing/out.csv", 2, "no such folder"),
        ("--min-support 5 --item nope", 2, "given twice"),
        ("--min-support 5 --max-patterns 20", 3, "max_patterns"),
    ],
)
def test_a_failure_is_one_line(run, log, flags, code, message):
    result, out, err = run("mine", *log, *flags.split())
    assert (result, out, err.count("\n")) == (code, "", 1)
    assert message in err


def test_no_patterns_is_not_a_failure(run, log):
    assert run("mine", *log, "--min-support", "100%", "--format", "jsonl") == (0, "", "")


def test_the_input_is_never_overwritten(run, tmp_path):
    (path := tmp_path / "in.spmf").write_text("1 -1 -2\n")
    assert run("mine", path, "--min-support", 1, "-o", path)[0] == 2
    assert path.read_text() == "1 -1 -2\n"


def test_saved_results_serve_rules_count_and_match(run, log, orders, examples, tmp_path):
    saved, taxonomy = tmp_path / "found.parquet", examples / "categories.csv"
    mining = ["--min-support", 30, "--max-gap", "30d", "--taxonomy", taxonomy, "--closed"]
    assert run("mine", *log, *mining, "-o", saved) == (0, "", "")
    found = gspx.mine(orders, 30, max_gap="30d", taxonomy=taxonomy, closed=True)

    rules = run("rules", saved, "--min-confidence", "60%", "--format", "jsonl")
    assert rules == run("rules", *log, *mining, "--min-confidence", 0.6, "--format", "jsonl")
    assert [row["rule"] for row in rows(rules[1])] == list(map(str, found.rules(0.6)))
    assert run("rules", saved, "--top-k", 3) == (
        2,
        "",
        "gspx: --top-k is for data, and FILE is a saved result\n",
    )
    by_lift = rows(run("rules", saved, "--sort", "lift", "--format", "jsonl")[1])
    assert [row["lift"] for row in by_lift] == sorted((rule.lift for rule in found.rules()), reverse=True)
    assert run("count", *log, "--patterns", saved, "--exclude", "device")[::2] == (0, "")
    assert run("count", *log, "--patterns", "")[0] == 2

    for flags, options in (([], {}), (["--max-gap", "3d"], {"max_gap": "3d"})):
        counted = rows(run("count", *log, "--patterns", saved, "--format", "jsonl", *flags)[1])
        assert [row["support"] for row in counted] == gspx.count(orders, found, **options).tolist()
    matched = pl.read_csv(io.StringIO(run("match", *log, "--patterns", saved, "--format", "csv")[1]))
    assert matched["sequence"].to_list() == [row.sequence for row in found.occurrences(orders)]
    assert len(matched) == found.supports.sum()


def test_typed_patterns_find_integer_items_and_report_unknown_ones(run, tmp_path):
    (path := tmp_path / "in.spmf").write_text("1 2 -1 3 -1 -2\n1 -1 3 -1 -2\n")
    code, out, err = run("count", path, "-p", "2, 1 -> 3", "-p", "(1) → (3)", "-p", "9", "--format", "jsonl")
    assert (code, [row["support"] for row in rows(out)]) == (0, [1, 2, 0])
    assert err == "gspx: warning: the data has no item '9'\n"


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("(a, x (big)) → (b, c)", [["a", "x (big)"], ["b, c"]]),
        ("a,b, c=>(y)", [["a", "b, c"], ["(y)"]]),
        ('(a) → (12" pizza) → (7" pie)', [["a"], ['12" pizza'], ['7" pie']]),
        ("(SOUP,DRY, a) → (cafe\u0301)", [["SOUP,DRY", "a"], ["caf\xe9"]]),
        ('"b", "c"', [["b", "c"]]),
        ('"p->q", a -> a', [["p->q", "a"], ["a"]]),
    ],
)
def test_awkward_names_in_typed_patterns(text, pattern):
    names = ["a", "b", "c", "b, c", "x (big)", "(y)", "p->q", '12" pizza', '7" pie', "SOUP,DRY", "caf\xe9"]
    assert ItemNames(names).pattern(text) == pattern


def test_contrast(run, log, orders):
    _, out, _ = run("contrast", *log, "--group", "account", "--min-support", "10%", "--format", "json")
    expected = gspx.contrast(orders, min_support="10%")
    assert [(row["support_guest"], row["p_value"]) for row in json.loads(out)] == [
        (row.supports["guest"], row.p_value) for row in expected
    ]


def test_standard_input_and_a_reader_that_leaves_early():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*GSPX, "mine", "-", "--min-support", "1"], **pipes) as process:
        process.stdin.write(b"".join(b"%d -1 " % item for item in range(15)) + b"-2\n")
        process.stdin.close()
        assert process.stdout.readline().split() == [b"support", b"share", b"pattern"]
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal(log):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "200"}
    subprocess.run(
        [*GSPX, "mine", *log, "--min-support", "50"],
        stderr=theirs,
        stdout=subprocess.DEVNULL,
        env=environment,
        check=True,
    )
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert "candidates are frequent" in shown
    assert "patterns in 200 sequences" in shown


def test_help_and_import_load_nothing_heavy():
    script = "import sys, gspx.cli; gspx.cli.build_parser().format_help(); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize("format", ["table", "csv", "tsv", "json", "jsonl", "spmf"])
def test_no_format_sends_escape_codes_to_a_terminal(run, tmp_path, monkeypatch, format):
    (path := tmp_path / "in.json").write_text(json.dumps([["\x1b[2J\x9b[bold]"]]))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    code, out, _ = run("mine", path, "--min-support", 1, "--format", format)
    assert (code, "[bold]" in out, "\x1b" in out, "\x9b" in out) == (0, True, False, False)


def test_groups_from_a_pattern(run, log):
    flags = ["--holds", "charger", "--exclude", "charger", "--min-support", "50%", "--format", "jsonl"]
    first = rows(run("contrast", *log, *flags)[1])[0]
    assert (first["pattern"], first["support_yes"], first["support_no"]) == ("(phone)", 78, 37)


def test_a_misspelt_item_is_reported_once(run, log):
    assert (
        run("mine", *log, "--min-support", 99, "--exclude", "fone")[2]
        == "gspx: warning: the data has no item 'fone'; did you mean 'phone'?\n"
    )


def test_a_name_that_is_not_text_is_refused(run, log):
    assert run("count", *log, "-p", "caf\udce9", "--format", "csv")[0] == 2
