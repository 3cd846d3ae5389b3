from gspx.counting._index import ItemSets
from gspx.counting._projection import Projector

class Tally:
    def __init__(self, projector: Projector, sets: ItemSets) -> None: ...
