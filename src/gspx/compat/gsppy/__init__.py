"""A stand-in for gsppy 5."""

from gspx.compat.gsppy.gsp import GSP
from gspx.compat.gsppy.sequence import Sequence

__all__ = ["GSP", "Sequence"]
