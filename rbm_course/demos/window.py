"""A demo in a window, played with a clicker, the keyboard and the mouse."""

from itertools import islice
from time import monotonic
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.figure import Figure

from rbm_course.demos.demo import KEYS, Demo, Story
from rbm_course.demos.dream import Dream
from rbm_course.demos.pictures import INCHES, draw_slide, place

_TICK_MILLISECONDS, _RIGHT_BUTTON = 25, 3
_REPEAT_GAP = 0.02  # a held key repeats with no release, or within so many seconds of one
_DPI = 120  # 960 x 720, which leaves room for a title bar on a small projector
_HELP = "space: play or pause    ← →: step    b: blank    r: reset    f: full screen    q: quit    "


class Player:
    """Answers a figure's keys and mouse. It keeps the frames it has shown, to go back through."""

    def __init__(self, demo: Demo, figure: Figure) -> None:
        self.demo, self.figure, self.blanked, self.held_until = demo, figure, False, 0.0
        self.canvas: Any = figure.canvas
        self.mouse: Any = None  # during a drag, its last place within the control
        self.timer = self.canvas.new_timer(_TICK_MILLISECONDS, [(self.tick, (), {})])
        self.canvas.mpl_connect("key_press_event", self.on_key)
        self.canvas.mpl_connect("key_release_event", self.on_key)
        for name in "button_press_event", "motion_notify_event", "button_release_event":
            self.canvas.mpl_connect(name, self.on_mouse)
        self.canvas.mpl_connect("resize_event", lambda event: self.show(self.index, self.playing))
        self.canvas.mpl_connect("close_event", lambda event: self.timer.stop())
        self.begin(demo.story())
        self.timer.start()

    def begin(self, story: Story) -> None:
        """Pause on the first frame of `story`."""
        self.story, self.frames = story, [next(story)]
        self.show(0)

    def has_next(self) -> bool:
        """Tell whether a frame follows this one, computing it if need be."""
        if self.index + 1 == len(self.frames):
            self.frames += islice(self.story, 1)
        return self.index + 1 < len(self.frames)

    def show(self, index: int, playing: bool = False) -> None:
        """Draw a frame, and play on from it unless it asks the question."""
        self.index: int = index
        self.playing: bool = playing and not self.frames[index].asks
        if self.blanked:
            self.figure.clear()
            self.figure.set_facecolor("black")
        else:
            draw_slide(self.figure, self.demo, self.frames[index], _HELP + self.demo.hint)
        state = "playing" if self.playing else "paused"
        self.canvas.manager.set_window_title(f"{self.demo.title} - frame {index + 1}, {state}")
        self.canvas.draw_idle()
        self.shown_at = monotonic()

    def tick(self) -> None:
        """Play on, once a frame has had its time."""
        if self.playing and monotonic() - self.shown_at >= self.frames[self.index].seconds:
            self.show(self.index + self.has_next(), playing=self.has_next())

    def on_key(self, event: Any) -> None:
        """Do what a key asks, except that one which is held down does not pass the question."""
        pressed, now = event.name == "key_press_event", monotonic()
        held, self.held_until = now < self.held_until, now + (np.inf if pressed else _REPEAT_GAP)
        key = (event.key or "").lower().removeprefix("shift+")  # some clickers send Shift+F5
        action = KEYS.get(key)
        if not pressed or (held and action == "step" and self.frames[self.index].asks):
            return
        if key == "q":
            pyplot.close(self.figure)
        elif action == "blank" or (action and self.blanked):  # any key brings the picture back
            self.blanked = not self.blanked
            self.show(self.index)
        elif action == "play" or (action == "toggle" and not self.playing):
            self.show(self.index + 1 if self.has_next() else 0, playing=True)
        elif action == "reset":
            self.begin(self.demo.story())
        elif action == "fullscreen":
            self.canvas.manager.full_screen_toggle()
        elif action:
            way = int(self.has_next()) if action == "step" else -(action == "back")
            self.show(max(self.index + way, 0))

    def on_mouse(self, event: Any) -> None:
        """Work the demo's control. A drag must begin on it, but a pad is reached from anywhere."""
        demo, control, pressed = self.demo, self.demo.control, event.name == "button_press_event"
        if control is None or self.blanked or not (pressed or self.mouse is not None):
            return
        point = place(self.figure, demo, control.panel).inverted().transform((event.x, event.y))
        now, n_labels = (point - control.box[:2]) / control.box[2:], len(control.labels)
        column, row = np.clip(now * n_labels, 0, n_labels - 1).astype(int).tolist()
        inside = (abs(now - 0.5) <= 0.5).all()
        if event.name == "button_release_event":
            self.mouse = None
            self.show(self.index + self.has_next(), playing=True)
        elif isinstance(demo, Dream):
            rubbing = event.button == _RIGHT_BUTTON or "shift" in event.modifiers
            demo.paint(now if pressed else self.mouse, now, rubbing)
            self.mouse = now
            self.begin(demo.trial(0))
        elif control.kind == "ticks" and inside:
            self.begin(demo.trial((self.frames[self.index].setting or 0) ^ 1 << row))
        elif inside or not pressed:
            self.mouse = now
            self.begin(demo.trial(column))


def open_window(demo: Demo) -> bool:
    """Show a demo until its window is closed. Return False at once if there is no display."""
    try:
        with pyplot.rc_context({"toolbar": "none"}):
            canvas: Any = pyplot.figure(figsize=INCHES, dpi=_DPI).canvas
    except ImportError:  # the settings name a backend that cannot run here
        return False
    if opens := bool(canvas.required_interactive_framework):
        # matplotlib's own keys would save, zoom or change the axes in mid-lecture.
        canvas.mpl_disconnect(canvas.manager.key_press_handler_id)
        Player(demo, canvas.figure)
        pyplot.show(block=True)
    pyplot.close(canvas.figure)
    return opens
