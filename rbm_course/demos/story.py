"""A story is a series of frames. This is all that the players know about a demo."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rbm_course.demos.controls import Control
from rbm_course.demos.panel import Panel

# How many seconds a frame stays on screen while the story plays.
QUICK = 0.3  # a step of an animation
SLOW = 4.0  # a sentence to read
LONG = 8.0  # an opening or an answer


class Frame(NamedTuple):
    """One picture, and the sentence that goes under it."""

    draw: Callable[[Panel, Panel], None]  # draws on the left and the right panel
    caption: str
    seconds: float = QUICK
    setting: int | None = None  # of the control, or None if the control is not on screen
    asks: bool = False  # playing waits here, for the room to answer
    question: str = ""  # replaces the demo's question, once the story has moved on from that

    def panels(self) -> tuple[Panel, Panel]:
        """Draw the frame, and return its left and right panels."""
        left = Panel()
        right = Panel()
        self.draw(left, right)
        return left, right


Story = Iterator[Frame]


class Playable:
    """The words around a demo's pictures, and the methods that compute its frames."""

    name: str
    title: str
    question: str
    alt_text: str  # describes the pictures to a screen reader
    heights: tuple[int, int]  # of the panels: at most 460 each and, to fit a phone, 850 together
    control: Control | None = None
    hint = ""  # invites the visitor to use the control
    seed: int
    source: str  # the name of the user's data

    def story(self) -> Story:
        """Compute the frames from the start, each only when it is asked for."""
        raise NotImplementedError

    def trial(self, setting: int) -> Story:
        """Compute the frames that follow when the visitor picks this setting of the control."""
        raise NotImplementedError

    def sampler_data(self) -> dict[str, object]:
        """Return the data for this demo's function in samplers.js, if it has one.

        A page then shows only the first frame of a trial, and samples the rest itself.
        """
        return {}
