"""Items and patterns as people type them."""

import csv
import functools
import re
import warnings
from collections.abc import Hashable, Sequence

from gspx.errors import InputError
from gspx.taxonomy import Taxonomy

# An arrow outside double quotes.
_ARROW = re.compile(r'(?:→|->|=>)(?=(?:[^"]*"[^"]*")*[^"]*$)')


class Names:
    """Finds the items, of the data and of its taxonomy, that texts stand for."""

    def __init__(self, labels: Sequence[Hashable], taxonomy: Taxonomy | None = None) -> None:
        self._labels, self._taxonomy = labels, taxonomy

    @functools.cached_property
    def _by_text(self) -> dict[str, Hashable]:
        above = self._taxonomy.typed_like(self._labels).ancestors(self._labels) if self._taxonomy else ()
        return {str(label): label for label in (*above, *self._labels)}

    def items(self, text: str) -> list[Hashable]:
        """Items between commas. A name with a comma in it needs quotes only if the data lacks it."""
        if text.strip() in self._by_text:
            return [self._by_text[text.strip()]]
        try:
            parts = [part.strip() for part in next(csv.reader([text], skipinitialspace=True), [])]
        except csv.Error:
            parts = []
        if not parts or not all(parts):
            raise InputError(f"an item is missing in {text!r}")
        found = []
        while parts:
            count = next((n for n in range(len(parts), 1, -1) if ", ".join(parts[:n]) in self._by_text), 1)
            name, parts = ", ".join(parts[:count]), parts[count:]
            if name not in self._by_text:
                warnings.warn(f"the data has no item {name!r}", stacklevel=1)
            found.append(self._by_text.get(name, name))
        return found

    def pattern(self, text: str) -> list[list[Hashable]]:
        """Read "(a, b) → (c)" or "a, b -> c"."""
        elements = []
        for part in [text] if text.strip() in self._by_text else _ARROW.split(text):
            part = part.strip()
            if part not in self._by_text and part.startswith("(") and part.endswith(")"):
                part = part[1:-1]
            if not part.strip():
                raise InputError(f"the pattern {text!r} has an empty element")
            elements.append(self.items(part))
        return elements
