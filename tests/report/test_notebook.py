from xml.etree import ElementTree

import pytest

import gspx

LABEL = "</td><script>$x$ & [bold]\x1b"
DATA = [[LABEL, "b"], [LABEL, "b"], ["b"]]
TABLES = {
    "patterns": lambda: gspx.mine(DATA, 1),
    "rules": lambda: gspx.mine(DATA, 1).rules(),
    "occurrences": lambda: gspx.mine(DATA, 1).occurrences(DATA),
    "contrast": lambda: gspx.contrast(DATA, ["<i>", "<i>", "<b>"], 1),
}


def parsed(table):
    root = ElementTree.fromstring(table._repr_html_())
    assert {node.tag for node in root.iter()} <= {
        "div",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "span",
        "p",
    }
    return [["".join(cell.itertext()) for cell in row] for row in root.iter("tr")], root.findtext("p")


@pytest.mark.parametrize("kind", TABLES)
def test_every_table_shows_its_labels_as_text(kind):
    table = TABLES[kind]()
    (header, *rows), _ = parsed(table)
    assert (header, len(rows)) == (table.shown(), len(table))
    assert any(r"(</td><script>$x$ & [bold]\x1b)" in cell for row in rows for cell in row)
    assert "$x$" not in table._repr_html_()
    assert parsed(table[:0])[0] == [header]


def test_a_long_table_shows_its_first_rows(found):
    (_, *rows), caption = parsed(found)
    assert [row[-1] for row in rows] == found[:20].texts()
    assert caption == f"Patterns: the first 20 of {len(found)}"
