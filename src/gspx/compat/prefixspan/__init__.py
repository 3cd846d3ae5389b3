"""A stand-in for prefixspan 0.5."""

from gspx.compat.prefixspan.miner import PrefixSpan

__all__ = ["PrefixSpan"]
