from gspx._util.arrays import Int32s, Int64s
from gspx.counting.carrying._twins import Twins
from gspx.counting.interface import Candidates, Groups
from gspx.model.trie import Trie

class Extender:
    def count(
        self,
        trie: Trie,
        candidates: Candidates,
        threshold: int,
        twins: Twins | None,
        block: int,
        n_blocks: int,
        supports: Int32s,
        unseen: Int32s | None,
    ) -> None: ...
    def add_extensions(
        self,
        trie: Trie,
        parents: Int64s,
        groups: Groups,
        threshold: int,
        block: int,
        n_blocks: int,
        table: Int32s,
    ) -> None: ...
    def frequent_extensions(
        self, trie: Trie, parents: Int64s, groups: Groups, threshold: int, most: int
    ) -> tuple[Int32s, int]: ...
