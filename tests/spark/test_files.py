"""Folders, from Python and from the command line, and the examples in the manual."""

import datetime as dt
import doctest
import gzip
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import gspx

pytest.importorskip("pyspark")
import gspx.spark

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / "docs/spark.md"
COLUMNS = {"sequence": "who", "time": "when", "item": "what"}
FLAGS = ["--sequence", "who", "--time", "when", "--item", "what", "--min-support", "1"]


def command(*arguments):
    run = [sys.executable, "-m", "gspx", *map(str, arguments)]
    fresh = {name: value for name, value in os.environ.items() if name != "SPARK_CONNECT_MODE_ENABLED"}
    return subprocess.run(run, env=fresh, capture_output=True, encoding="utf-8", check=False)


def test_csv_files_are_read_as_gspx_read_does(spark, tmp_path):
    (tmp_path / "1.csv").write_text('who,when,what\n007,01/02/2024,NA\n7,01/02/2024,"0,\n7"\nWho,When,What\n')
    (tmp_path / "2.csv").write_bytes(
        "What;Who;When\ncrème; 007 ;02/02/2024\n07;é;13/02/2024\n".encode("utf-16")
    )
    (tmp_path / "3.csv.gz").write_bytes(gzip.compress("who,when,what\ne\u0301,14/02/2024,7\n".encode()))
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "4.csv").touch()
    found = gspx.spark.mine(tmp_path, 1, max_gap="1d", partitions=4, **COLUMNS)
    assert found == gspx.mine([["NA", "crème"], ["0,\n7"], ["07", "7"]], 1)
    assert found.n_sequences == 3


def test_the_options_of_read(spark, tmp_path):
    rows = [
        "1,20240131,23:00,a+b,x",
        "1,20240201,01:00,c,x",
        "2,20240201,01:00,,x",
        "NULL,1,1,c,x",
        "3,1,1,c,y",
    ]
    (tmp_path / "log.csv").write_text("\n".join(rows))
    options = {"sequence": 1, "time": [2, 3], "item": 4, "header": False, "split": "+", "where": {5: "x"}}
    with pytest.raises(gspx.InputError, match=r"the id 'NULL' .* may stand for no id"):
        gspx.spark.mine(tmp_path, 1, **options)
    with pytest.warns(gspx.SlipWarning, match="skipped 1 row"):
        found = gspx.spark.mine(tmp_path, 1, max_gap="2h", missing=["NULL"], partitions=3, **options)
    assert (found, found.n_sequences) == (gspx.mine([[["a", "b"], "c"], []], 1), 2)


def test_an_id_with_an_empty_list_stays_and_na_among_codes_is_a_name(same):
    rows = pl.DataFrame({"who": ["NA", "DE", "FR"], "when": 1, "what": [["a"], [], None]})
    assert same(rows, 1, partitions=4).n_sequences == 2


@pytest.mark.parametrize(("unit", "zone"), [("ms", "Asia/Tokyo"), ("us", None), ("ns", None)])
def test_parquet_folders(spark, tmp_path, unit, zone):
    times = pl.Series([dt.datetime(2024, 1, 1), dt.datetime(2024, 1, 2)]).dt.cast_time_unit(unit)
    rows = pl.DataFrame({"when": times.dt.replace_time_zone(zone), "what": [1, 2]})
    rows = rows.with_columns(unused=times.dt.cast_time_unit("ns"))
    for who in ("007", "7"):
        (tmp_path / f"who={who}").mkdir()
        rows.write_parquet(tmp_path / f"who={who}/part.parquet")
    options = {"min_gap": "23h", "max_gap": "1d", "session": spark, **COLUMNS}
    if unit == "ns":
        with pytest.raises(gspx.InputError, match="to epoch-ns"):
            gspx.spark.mine(tmp_path, 2, **options)
        options["time_format"] = "epoch-ns"
    assert gspx.spark.mine(tmp_path, 2, **options) == gspx.mine([[1, 2], [1, 2]], 2)


def test_a_folder_above_the_path_names_no_column(spark, tmp_path):
    (folder := tmp_path / "what=1" / "who=007").mkdir(parents=True)
    pl.DataFrame({"when": [1, 2], "what": [1, 2]}).write_parquet(folder / "part.parquet")
    assert gspx.spark.mine(folder.parent, 1, **COLUMNS) == gspx.mine([[1, 2]], 1)


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (None, {}, "no such file or folder"),
        ({}, {}, "holds no data files"),
        ({"a.csv": "who,when,what\n1,1,1\n", "notes.txt": "hello"}, {}, "not 'a.csv' and 'notes.txt'"),
        ({"a.spmf": "1 -1 -2"}, {"format": "spmf"}, "on Spark, format must be one of"),
        ({"a.csv": "who,when\n1,1\n"}, {}, "a.csv: there is no column 'what'"),
        ({"a.csv": "who,when,what\n1,1,1\n1,2\n"}, {}, "a.csv: line 3 "),
        ({"a.csv.gz": "\x1f\x8b\x08"}, {}, "a.csv.gz: the compressed data ends early"),
        ({"a.parquet": "PAR1 and no more"}, {}, "Spark cannot read the data"),
        ({"a.parquet": "PAR1"}, {"separator": ";"}, "separator does not apply to this parquet file"),
    ],
)
def test_bad_folders_are_refused_in_one_line(spark, tmp_path, files, options, message):
    for name, text in (files or {}).items():
        (tmp_path / name).write_bytes(text.encode("latin-1"))
    with pytest.raises(gspx.InputError, match=message) as error:
        gspx.spark.mine(tmp_path / "absent" if files is None else tmp_path, 1, **COLUMNS, **options)
    assert "\n" not in str(error.value)


def test_the_command_names_items_and_says_only_its_own_lines(address, tmp_path):
    pl.DataFrame({"who": [1, 1, 2, 2], "when": [1, 2, 1, 2], "what": [7, 8, 7, None]}).write_parquet(
        log := tmp_path / "log.parquet"
    )
    flags = [*FLAGS, "--include", "8", "--format", "jsonl"]
    here, there = command("mine", log, *flags), command("mine", tmp_path, *flags, "--spark", address)
    assert (there.returncode, there.stdout) == (0, here.stdout)
    assert there.stdout.count("\n") == 2
    assert there.stderr == "gspx: warning: skipped 1 row with no sequence id or no item\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--min-support", "1"], "name its columns"),
        ([*FLAGS, "--ties", "order"], "rows have no order"),
        ([*FLAGS, "--ignore-case"], "leave out wide, ignore_case"),
        ([*FLAGS, "--levels", "what,kind"], "--taxonomy table"),
        ([*FLAGS, "--spark", "local[many]"], "Spark did not start on 'local[many]'"),
    ],
)
def test_the_command_refuses_in_one_line(tmp_path, flags, message):
    result = command("mine", tmp_path, *flags, *([] if "--spark" in flags else ["--spark", "local[2]"]))
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


def test_the_manual(spark):
    text = MANUAL.read_text(encoding="utf-8")
    # The JVM of the running session keeps the folder in which it was started.
    code = "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL)).replace(
        "examples/", f"{ROOT}/examples/"
    )
    test = doctest.DocTestParser().get_doctest(code, {}, MANUAL.name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert (failed, attempted > 5) == (0, True)


def test_the_command_in_the_manual(address):
    text = MANUAL.read_text(encoding="utf-8").replace("local[*]", address)
    text = text.replace("examples/", shlex.quote(f"{ROOT}/examples/"))
    ((line, shown),) = re.findall(r"```console\n\$ gspx (.*?[^\\])\n(.*?)```", text, re.DOTALL)
    result = command(*shlex.split(line.replace("\\\n", "")))
    assert (result.returncode, result.stdout) == (0, shown)
