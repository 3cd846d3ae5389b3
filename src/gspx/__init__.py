"""Sequential pattern mining: what happens in which order.

Names load on first use, so that `import gspx` and `gspx --help` stay quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gspx.api import contains as contains
    from gspx.api import count as count
    from gspx.api import evaluate as evaluate
    from gspx.api import mine as mine
    from gspx.contrasting import contrast as contrast
    from gspx.database import Database as Database
    from gspx.errors import InputError as InputError
    from gspx.errors import LimitError as LimitError
    from gspx.errors import SlipWarning as SlipWarning
    from gspx.patterns import Patterns as Patterns
    from gspx.patterns import load as load
    from gspx.reading import read as read
    from gspx.results.spelling import Pattern as Pattern
    from gspx.taxonomy import Taxonomy as Taxonomy

__version__ = "0.1.0"

_HOMES = {
    "Database": "database",
    "InputError": "errors",
    "LimitError": "errors",
    "SlipWarning": "errors",
    "Taxonomy": "taxonomy",
    "read": "reading",
    "Pattern": "results.spelling",
    "Patterns": "patterns",
    "contains": "api",
    "count": "api",
    "evaluate": "api",
    "mine": "api",
    "contrast": "contrasting",
    "load": "patterns",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gspx' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"gspx.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
