"""The report's one file: the parts in page/ around the content, under a policy that allows nothing else."""

import base64
import hashlib
import html
import json
import string
from importlib import resources
from typing import Any

_SCRIPTS = (
    *("text", "model", "search", "charts", "table", "tree", "tabs", "flow", "gaps", "examples", "detail"),
    *("patterns", "motifs", "predictors", "contrast", "funnel", "overview", "main"),
)


def render(title: str, content: dict[str, Any]) -> bytes:
    style = _part("report.css")
    script = '"use strict";\n' + "".join(_part(f"{name}.js") for name in _SCRIPTS)
    page = string.Template(_part("report.html")).substitute(
        title=html.escape(title),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        # Without "<", no label can end the element or open a comment in it.
        content=json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
    )
    return page.encode()


def _part(name: str) -> str:
    return resources.files("gspx.report").joinpath("page", name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
