"""Figures that live outside pyplot, so that they need no display and never pile up."""

from collections.abc import Callable
from io import BytesIO

from matplotlib.figure import Figure

from rbm_course.support.files import PathLike, whole_file


class StandaloneFigure(Figure):
    """A Figure that Jupyter shows exactly once, and that can open its own window."""

    def _repr_png_(self) -> bytes:
        png = BytesIO()
        self.savefig(png, format="png")
        return png.getvalue()

    def show(self, warn: bool = True) -> None:
        """Hand the figure to pyplot and show it."""
        from matplotlib import pyplot

        if self.canvas.manager is None:
            pyplot.figure(FigureClass=lambda *_, **__: self)  # type: ignore[arg-type]
        pyplot.show()


new_figure: Callable[..., Figure] = StandaloneFigure


def save_figure(figure: Figure, path: PathLike, *, overwrite: bool = False) -> None:
    """Write `figure` whole or not at all, in the format that the suffix names (PNG if none)."""
    with whole_file(path, overwrite=overwrite) as draft:
        figure.savefig(draft, format=draft.suffix[1:] or "png")
