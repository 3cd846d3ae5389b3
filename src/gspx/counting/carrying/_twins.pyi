from gspx._util.arrays import Int32s, Int64s
from gspx.model.trie import Trie

class Twins:
    def __init__(self, trie: Trie, subs: Int32s, children: Int64s, earlier: Twins | None) -> None: ...
