from gspx.arrays import Int32s, Int64s
from gspx.counting._index import ItemSets
from gspx.counting._projection import Projector
from gspx.trie import Trie

class Store:
    def __init__(self, size: int) -> None: ...
    def begin_level(self, start: int, stop: int) -> None: ...

class Extender:
    def __init__(self, projector: Projector, sets: ItemSets, store: Store) -> None: ...
    def count(
        self, trie: Trie, parents: Int64s, offsets: Int64s, steps: Int32s, threshold: int
    ) -> Int32s: ...
    def count_pairs(
        self, trie: Trie, items: Int32s, lo: int, hi: int, threshold: int
    ) -> tuple[Int32s, int]: ...

def locate(
    projector: Projector, trie: Trie, nodes: Int64s, sizes: Int64s, lists: bool
) -> tuple[Int32s, Int32s]: ...
