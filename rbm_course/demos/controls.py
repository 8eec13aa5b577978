"""The things that a visitor can change. Each choice is a whole number, called a setting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rbm_course.demos.panel import AMBER, PALE, WIDTH, Box, Panel


@dataclass
class Control:
    """The part of a panel that answers the mouse. `kind` names its function in controls.js."""

    kind: ClassVar[str]
    name: str
    panel: int  # 0 is the left one, and 1 the right
    box: Box
    labels: Sequence[str]

    @property
    def n_settings(self) -> int:
        return 1


class Slider(Control):
    """Picks one of its labels. The setting is that label's index."""

    kind = "slider"

    @property
    def n_settings(self) -> int:
        return len(self.labels)

    def draw(self, panel: Panel, setting: int) -> None:
        """Draw a track and its handle, under the slider's name and value."""
        notch = self.box.width / len(self.labels)
        first = self.box.left + notch / 2
        last = first + notch * (len(self.labels) - 1)
        y = self.box.top + self.box.height / 2
        title = f"{self.name} {self.labels[setting]}"
        panel.text(WIDTH / 2, self.box.top - 10, title, size=26, bold=True)
        panel.line([first, last], [y, y], PALE, width=14)
        panel.disc(first + notch * setting, y, 18, AMBER)


class Ticks(Control):
    """A column of boxes to tick. Bit i of the setting is 1 when label i is ticked."""

    kind = "ticks"

    @property
    def n_settings(self) -> int:
        return 2 ** len(self.labels)

    def setting(self, *ticked: str) -> int:
        """Return the setting in which these labels are ticked."""
        return sum(2 ** self.labels.index(label) for label in ticked)

    def ticked(self, setting: int) -> list[bool]:
        """Return whether each label is ticked."""
        return [bool(setting & 2**bit) for bit in range(len(self.labels))]
