"""The result of mining."""

from gspx.results.table import PatternTable


class Patterns(PatternTable):
    """Patterns with their supports: by falling support, then rising size, then label."""
