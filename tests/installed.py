"""Runs every command of an installed gspx, outside the checkout and with nothing but its dependencies.

Usage: python installed.py compiled|fallback
"""

import contextlib
import csv
import datetime as dt
import importlib
import itertools
import json
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import gspx

ROOT = Path(__file__).resolve().parents[1]
ORDERS = ROOT / "examples" / "orders.csv"
LOG = "orders.csv --sequence customer --time date --item product"
JOB = f"{LOG} --min-support 10 --max-gap 30d"
# What each prints, or writes to the page.
COMMANDS = {
    f"info {LOG}": "distinct items",
    f"motifs {LOG}": "(paper, printer)",
    f"rules {JOB}": "confidence",
    f"count {LOG} -p 'laptop -> mouse'": "(mouse)",
    f"match {LOG} -p 'laptop -> mouse'": "C0",
    f"funnel {LOG} --steps 'printer -> ink'": "(ink)",
    f"contrast {LOG} --holds charger": "(phone)",
    f"predictors {LOG} --event charger": "(phone)",
    "spmf run GSP small.spmf - 100%": "1 -1 2 -1 #SUP: 2",
    f"report {LOG} -o page.html": '"curve"',
    f"report {JOB} -o page.html": "charger",
}


def frequent_pairs():
    """What follows what within 30 days, counted without gspx."""
    bought = defaultdict(list)
    with ORDERS.open(newline="") as file:
        for row in csv.DictReader(file):
            bought[row["customer"]].append((dt.date.fromisoformat(row["date"]), row["product"]))
    supports = Counter()
    for events in bought.values():
        pairs = itertools.product(events, events)
        supports.update({(a, b) for (then, a), (now, b) in pairs if 0 < (now - then).days <= 30})
    return {pair: support for pair, support in supports.items() if support >= 10}


def run(kind, line):
    command = shutil.which("gspx", path=sysconfig.get_path("scripts"))
    arguments = [command, *shlex.split(line)]
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stderr
    warned = ["extension is missing" in line for line in done.stderr.splitlines()]
    counts = not line.startswith(("info", "--help"))
    assert warned == [True] * (kind == "fallback" and counts), done.stderr
    return done.stdout


def check_files(kind):
    """Each source file is installed, and each kernel loads."""
    sources, installed = ROOT / "src", Path(gspx.__file__).parents[1]
    files = [path.relative_to(sources) for path in (sources / "gspx").rglob("[!.]*") if path.is_file()]
    assert files
    for file in files:
        if file.suffix not in (".pyx", ".pxd", ".pyc", ".so", ".pyd"):
            assert (installed / file).is_file(), f"{file} is not installed"
        elif (
            file.suffix == ".pyx" and kind == "compiled" and file.stem != "_avx512"
        ):  # not for every processor
            importlib.import_module(".".join(file.with_suffix("").parts))
    for name in gspx.__all__:
        getattr(gspx, name)


def check_commands(kind):
    listed = re.findall(r"^    (\w+)", run(kind, "--help"), re.MULTILINE)
    assert set(listed) == {"mine", *(line.split()[0] for line in COMMANDS)}, "a command is not tried"
    Path("small.spmf").write_text("1 -1 2 -1 -2\n" * 2)
    for line, expected in COMMANDS.items():
        assert expected in (run(kind, line) or Path("page.html").read_text(encoding="utf-8")), line


def main(kind):
    assert not Path(gspx.__file__).is_relative_to(ROOT / "src"), "this is the checkout, not an installed copy"
    check_files(kind)
    shutil.copy(ORDERS, ".")
    outputs = {
        run(kind, f"mine {JOB} --format jsonl --backend {backend}") for backend in ("auto", "hashtree")
    }
    assert len(outputs) == 1, "the backends disagree"
    rows = [json.loads(line) for line in outputs.pop().splitlines()]
    pairs = {
        (row["elements"][0][0], row["elements"][1][0]): row["support"]
        for row in rows
        if row["size"] == row["length"] == 2
    }
    assert pairs
    assert pairs == frequent_pairs()
    check_commands(kind)
    print(f"gspx {gspx.__version__} ({kind}) on Python {sys.version.split()[0]}: {len(rows)} patterns")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(sys.argv[1])
