"""Texts that shrink with the drawing that they label."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Text


class ScaledTexts(Artist):
    """Their sizes are in the units of the y axis. It is drawn first, once the Axes have their size."""

    zorder = -1

    def __init__(self, texts: Sequence[Text]) -> None:
        super().__init__()
        self._sizes = [(text, float(text.get_fontsize())) for text in texts]
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        assert self.axes
        pixels = abs(self.axes.transData.get_matrix()[1, 1])
        for text, size in self._sizes:
            text.set_fontsize(max(size * pixels * 72 / self.axes.figure.dpi, 1))
