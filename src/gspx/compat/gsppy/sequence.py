"""What `search(return_sequences=True)` gives."""

import abc
import dataclasses
import sys
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Self

from gspx.errors import InputError


@dataclasses.dataclass(frozen=True, slots=True)
class Sequence(metaclass=abc.ABCMeta):  # for `register`
    """A flat pattern and its support."""

    items: tuple[Hashable, ...]
    support: int = 0
    transaction_indices: tuple[int, ...] | None = None
    metadata: dict[str, Any] | None = dataclasses.field(default=None, compare=False)

    def __post_init__(self) -> None:
        for name in ("items", "transaction_indices"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, tuple(values))
        if not self.items:
            raise InputError("Sequence items cannot be empty")
        if self.support < 0:
            raise InputError("Support count cannot be negative")

    @classmethod
    def from_tuple(cls, *fields: Any, **named: Any) -> Self:
        return cls(*fields, **named)

    @classmethod
    def from_item(cls, item: Hashable, support: int = 0) -> Self:
        return cls((item,), support)

    def as_tuple(self) -> tuple[Hashable, ...]:
        return self.items

    def extend(self, item: Hashable, support: int = 0) -> Self:
        return type(self)((*self, item), support, None, dict(self.metadata or {}) or None)

    def with_support(self, support: int, transaction_indices: Iterable[int] | None = None) -> Self:
        indices = None if transaction_indices is None else tuple(transaction_indices)
        return dataclasses.replace(self, support=support, transaction_indices=indices)

    def with_metadata(self, **entries: Any) -> Self:
        return dataclasses.replace(self, metadata=(self.metadata or {}) | entries)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int | slice) -> Any:
        return self.items[index]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.items)

    length = property(__len__)
    first_item = property(lambda self: self[0])
    last_item = property(lambda self: self[-1])

    def __repr__(self) -> str:
        fields = ((field.name, getattr(self, field.name)) for field in dataclasses.fields(self))
        shown = (f"{name}={value}" for name, value in fields if value not in (None, {}))
        return f"Sequence({', '.join(shown)})"

    def __str__(self) -> str:
        return f"{self.items} (support={self.support})"


def sequence_type() -> type[Sequence]:
    """gsppy's own class if the script still imports gsppy, so that `isinstance` holds for either name."""
    return Sequence.register(getattr(sys.modules.get("gsppy.sequence"), "Sequence", Sequence))
