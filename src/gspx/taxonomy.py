"""A hierarchy of items."""

import graphlib
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from gspx.errors import InputError
from gspx.readers.nested import TRANSACTION_TYPES


class Taxonomy(Mapping[Hashable, frozenset[Hashable]]):
    """Maps each item to its parents. An item may have several; a cycle is an error.

    >>> sorted(Taxonomy({"tea": "drink", "drink": ["food"]}).ancestors(["tea"]))
    ['drink', 'food']
    """

    def __init__(self, parents: Mapping[Any, Any]) -> None:
        try:
            self._parents = {
                child: frozenset(above if isinstance(above, TRANSACTION_TYPES) else [above]) - {None}
                for child, above in parents.items()
            }
            graphlib.TopologicalSorter(self._parents).prepare()
        except graphlib.CycleError as error:
            cycle = " → ".join(map(repr, reversed(error.args[1])))
            raise InputError(f"the taxonomy has a cycle: {cycle}") from None
        except (TypeError, AttributeError):
            raise InputError("a taxonomy maps each item to a parent or a list of parents") from None

    def ancestors(self, items: Iterable[Hashable]) -> set[Hashable]:
        """Everything above any of `items`."""
        found: set[Hashable] = set()
        pending = list(items)
        while pending:
            new = self._parents.get(pending.pop(), frozenset()) - found
            found |= new
            pending += new
        return found

    def __getitem__(self, item: Hashable) -> frozenset[Hashable]:
        return self._parents[item]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._parents)

    def __len__(self) -> int:
        return len(self._parents)

    def __repr__(self) -> str:
        return f"<Taxonomy: {len(self):,} items with parents>"


TaxonomyLike: TypeAlias = Mapping[Any, Any] | str | os.PathLike[str]


def as_taxonomy(taxonomy: TaxonomyLike) -> Taxonomy:
    if isinstance(taxonomy, Taxonomy):
        return taxonomy
    return Taxonomy(taxonomy)
