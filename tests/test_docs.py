"""The examples in the manual and in docstrings run, and print what they say."""

import doctest
import importlib
import re
import shlex
import shutil
from pathlib import Path

import pytest

import gspx
from gspx.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PACKAGE = Path(gspx.__file__).parent
WITH_DOCTESTS = [path for path in sorted(PACKAGE.rglob("*.py")) if ">>> " in path.read_text("utf-8")]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if p.name != "spark.md"], ids=lambda page: page.name)
def test_examples(page, examples, tmp_path, monkeypatch, capsys):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in blocks(page):
        if text.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            failures = []
            doctest.DocTestRunner().run(test, out=failures.append, clear_globs=False)
            assert not failures, "".join(failures)
            names = test.globs
        elif language == "python":
            exec(text, names)
        elif language in ("sh", "console"):
            for command, shown in re.findall(
                r"^(?:\$ )?gspx (.*)\n((?:(?!\$ |gspx ).*\n)*)", text, re.MULTILINE
            ):
                capsys.readouterr()
                assert main(shlex.split(command, comments=True)) == 0, command
                assert language == "sh" or capsys.readouterr().out == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


@pytest.mark.parametrize("path", WITH_DOCTESTS, ids=lambda path: path.name)
def test_docstrings(path):
    name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    if name.startswith("gspx.spark"):
        pytest.importorskip("pyspark")
    result = doctest.testmod(importlib.import_module(name))
    assert result.attempted and not result.failed
