"""The errors that gspx raises."""

import importlib
from types import ModuleType
from typing import Any


class InputError(ValueError):
    """Bad data or options."""


class SlipWarning(UserWarning):
    """An option is valid, but does nothing with this data: a misspelt item, say."""


class LimitError(RuntimeError):
    """`max_patterns`, `memory_limit` or `timeout` was reached.

    `partial` holds the `Patterns` of the levels that were finished.
    """

    partial: Any = None


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f'{purpose} needs {module.partition(".")[0]}: run pip install ".[{extra}]" in the gspx folder'
        ) from error
