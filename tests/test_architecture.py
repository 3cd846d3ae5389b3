import ast
import graphlib
import re
from pathlib import Path

import gspx

PACKAGE = Path(gspx.__file__).parent
PAGE = (Path(__file__).parent.parent / "docs" / "architecture.md").read_text("utf-8")
LINES = re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()
LAYERS = {name: number for number, line in enumerate(LINES) for name in re.findall(r"\w+", line)[1:]}


def imports():
    """Each module with those of gspx that it imports, also inside functions."""
    paths = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE.rglob("*.py")
        if path != PACKAGE / "__init__.py"
    }
    for module, path in paths.items():
        found = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("gspx."):
                source = node.module.removeprefix("gspx.")
                found |= {
                    f"{source}.{a.name}" if f"{source}.{a.name}" in paths else source for a in node.names
                }
        yield module, found


def test_imports_run_one_way():
    def layer(module):
        return LAYERS[module.partition(".")[0]]

    graph = dict(imports())
    assert [
        (module, other) for module in graph for other in graph[module] if layer(other) > layer(module)
    ] == []
    assert {module.partition(".")[0] for module in graph} == set(LAYERS)
    graphlib.TopologicalSorter(graph).prepare()
