"""Result tables as HTML, for notebooks."""

import html

from gspx._util.text import printable
from gspx.tables.columns import Columns, Numbers
from gspx.tables.printing import shortened

ROWS = 20
_WIDEST = 500  # characters in a cell


def html_table(name: str, columns: Columns, size: int) -> str:
    """`columns` hold the first rows of a table that has `size` rows."""
    sides = ["right" if isinstance(column, Numbers) else "left" for column in columns.values()]

    def row(tag: str, texts: tuple[str, ...]) -> str:
        cells = (
            f'<{tag} style="text-align:{side}">{_escaped(text)}</{tag}>'
            for text, side in zip(texts, sides, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    rows = [row("td", texts) for texts in zip(*(column.texts() for column in columns.values()), strict=True)]
    count = f"the first {len(rows)} of {size:,}" if len(rows) < size else f"{size:,}"
    # The classes keep MathJax from reading what lies between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{row("th", tuple(columns))}</thead>'
        f"<tbody>{''.join(rows)}</tbody></table><p>{name}: {count}</p></div>"
    )


def paragraph(text: str) -> str:
    return f'<p class="tex2jax_ignore mathjax_ignore">{_escaped(text)}</p>'


def _escaped(text: str) -> str:
    text = html.escape(printable(shortened(text, _WIDEST)))
    return text.replace("$", "<span>$</span>")  # for the front ends that drop or ignore those classes
