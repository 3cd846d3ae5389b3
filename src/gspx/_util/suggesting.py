"""What to say of a name that the data lacks."""

import difflib
import itertools
from collections.abc import Hashable, Iterable

# difflib is slow.
MOST_SUGGESTIONS = 10  # for one list of names
_MOST_COMPARED, _LONGEST = 20_000, 200  # names, and letters in one


def suggestion(name: Hashable, known: Iterable[Hashable]) -> str:
    """The end of a message. A number is no slip for another that looks like it.

    >>> suggestion("Payed", ["cart", "paid"]), suggestion("101", ["100"])
    ("; did you mean 'paid'?", '')
    """
    if not isinstance(name, str) or name.isdecimal() or len(name) > _LONGEST:
        return ""
    texts = sorted(text for text in itertools.islice(known, _MOST_COMPARED) if isinstance(text, str))
    folded = {text.casefold(): text for text in texts}
    close = difflib.get_close_matches(name.casefold(), folded, 1)
    return f"; did you mean {folded[close[0]]!r}?" if close else ""


def no_item(name: Hashable, labels: Iterable[Hashable], kinds: Iterable[Hashable] = ()) -> str:
    """`kinds` are the names above the labels in a taxonomy.

    >>> no_item("home > cart", ["home", "cart"])
    "the data has no item 'home > cart'; between steps, write ->"
    """
    known = list(itertools.islice(itertools.chain(sorted(kinds, key=repr), labels), _MOST_COMPARED))
    parts = [part.strip() for part in str(name).split(">")]
    is_steps = len(parts) > 1 and "->" not in str(name) and not set(map(str, known)).isdisjoint(parts)
    return (
        f"the data has no item {name!r}{'; between steps, write ->' if is_steps else suggestion(name, known)}"
    )
