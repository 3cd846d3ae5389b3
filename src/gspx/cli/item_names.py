"""Items and patterns as people type them."""

import functools
import re
import warnings
from collections.abc import Hashable, Sequence

from gspx._util.suggesting import no_item
from gspx.data.taxonomy import Taxonomy
from gspx.data.vocabulary import Vocabulary
from gspx.errors import InputError, SlipWarning
from gspx.model.coding import clean

# Quotes count only around a whole name, so that 12" pizza needs none.
_QUOTED = r'"(?:[^"]|"")*"(?=\s*(?:[,)→]|[-=]>|$))'
_ARROW = r"→|[-=]>"


def _split(text: str, separator: str) -> list[str]:
    """At each separator that is not inside a quoted name."""
    pattern = rf"(?:^|(?<=[,(→>]))\s*{_QUOTED}|({separator})"
    cuts = [match.span() for match in re.finditer(pattern, text) if match[1]]
    starts, stops = [0, *(stop for _, stop in cuts)], [*(start for start, _ in cuts), len(text)]
    return [text[start:stop] for start, stop in zip(starts, stops, strict=True)]


class ItemNames:
    """Finds the items, of the data and of its taxonomy, that texts stand for."""

    def __init__(self, labels: Sequence[Hashable], taxonomy: Taxonomy | None = None) -> None:
        self._labels, self._taxonomy = labels, taxonomy

    @functools.cached_property
    def _above(self) -> set[Hashable]:
        return Vocabulary(self._labels, self._taxonomy).ancestors

    @functools.cached_property
    def _by_text(self) -> dict[str, Hashable]:
        labels = (*self._above, *self._labels)
        return {clean(str(label)): label for label in labels} | {str(label): label for label in labels}

    def items(self, text: str) -> list[Hashable]:
        """Items between commas. Parts that together spell a name of the data are that item."""
        parts, found = _split(text, ","), []
        while parts:
            count = next(
                (n for n in range(len(parts), 1, -1) if clean(",".join(parts[:n])) in self._by_text), 1
            )
            name, parts = clean(",".join(parts[:count])), parts[count:]
            if not name:
                raise InputError(f"an item is missing in {text!r}")
            if name not in self._by_text and re.fullmatch(_QUOTED, name):
                name = name[1:-1].replace('""', '"')
            if name not in self._by_text:
                warnings.warn(no_item(name, self._labels, self._above), SlipWarning, stacklevel=1)
            found.append(self._by_text.get(name, name))
        return found

    def all_items(self, texts: Sequence[str]) -> list[Hashable]:
        """Of a flag that may be repeated."""
        return [item for text in texts for item in self.items(text)]

    def pattern(self, text: str) -> list[list[Hashable]]:
        """Read "(a, b) → (c)" or "a, b -> c"."""
        elements = []
        for part in [text] if text.strip() in self._by_text else _split(text, _ARROW):
            part = part.strip()
            if part not in self._by_text and part.startswith("(") and part.endswith(")"):
                part = part[1:-1]
            if not part.strip():
                raise InputError(f"the pattern {text!r} has an empty element")
            elements.append(self.items(part))
        return elements
