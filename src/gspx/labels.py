"""The fixed order of items' labels."""

import datetime as dt
import numbers
from collections.abc import Hashable, Sequence
from decimal import Decimal
from typing import Any


def label_order(labels: Sequence[Hashable]) -> list[int]:
    """The indices that sort `labels`: numbers, then texts, then other kinds by the name of their type."""
    kinds = set(map(type, labels))
    keys: Sequence[Any] = labels if kinds in ({str}, {int}) else [_key(label) for label in labels]
    return sorted(range(len(labels)), key=keys.__getitem__)


def _key(label: Hashable) -> tuple[Any, ...]:
    if isinstance(label, numbers.Real | Decimal):
        return 0, label
    if isinstance(label, str):
        return 1, label
    if isinstance(label, tuple):
        return 2, [_key(part) for part in label]
    if isinstance(label, frozenset):
        return 3, sorted(map(_key, label))
    return 4, type(label).__name__, str(label) if isinstance(label, dt.date | dt.time) else repr(label)
