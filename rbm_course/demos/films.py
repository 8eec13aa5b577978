"""Edwin Chen's six viewers: two hidden units find two tastes, and recommend a film."""

from functools import cached_property, partial

import numpy as np

from rbm_course.checks import Array
from rbm_course.demos.demo import LONG, QUICK, SLOW, Control, Demo, Frame, Story
from rbm_course.demos.panel import AMBER, BLUE, CREAM, GREY, INK, PALE, PAPER, Panel, signed
from rbm_course.demos.trainer import trained
from rbm_course.model import Model

FILMS = ["Harry Potter", "Avatar", "LOTR 3", "Gladiator", "Titanic", "Glitter"]
_LIKES = ["111000", "101000", "111000", "001110", "001100", "001110"]
VIEWERS = np.array([list(likes) for likes in _LIKES], float).T
TASTES = {(1, 1, 1, 0, 0, 0): "fantasy", (0, 0, 0, 1, 1, 1): "Oscar winners"}
TICKS = Control("ticks", "A new viewer likes", 1, (0, 95, 480, 365), FILMS)
LIKED = np.arange(64)[:, None] >> np.arange(6) & 1 == 1  # for each setting; the rest are unrated
NEWCOMER, OPPOSITE = 0b010100, 0b000110
RATE, WEIGHT_DECAY, UPDATES = 0.2, 0.005, [*range(0, 1000, 100), *range(1000, 3001, 500)]


def beliefs(model: Model, liked: Array) -> Array:
    """Return the exact probabilities (8,) of the two hidden units, then of liking each film."""
    states = np.array([[0.0, 1, 0, 1], [0, 0, 1, 1]])
    on = model.visible_probabilities(states)
    odds = np.exp(model.hidden_bias @ states) * on[liked].prod(axis=0) / (1 - on).prod(axis=0)
    return np.vstack([states, on]) @ odds / odds.sum()


class Films(Demo):
    name = "films"
    title = "Two hidden units, two tastes"
    question = "What will this viewer like?"
    hint = "Tick your films"
    alt_text = (
        "A table of which of six films six viewers like, the weights from two hidden units to "
        "each film, and a new viewer's ticks, with the chance of liking each of the other films."
    )
    heights, control, n_settings = (340, 460), TICKS, len(LIKED)

    @cached_property
    def models(self) -> list[Model]:
        """The model after each number of `UPDATES`."""
        return list(trained(2, VIEWERS, RATE, UPDATES, self.seed, weight_decay=WEIGHT_DECAY))

    @cached_property
    def names(self) -> list[str]:
        """Each hidden unit's name, after the group of viewers that turns it on."""
        on = self.models[-1].hidden_probabilities(VIEWERS) > 0.5
        return [TASTES.get(tuple(viewers), "mixed") for viewers in on]

    def story(self) -> Story:
        for update, model in zip(UPDATES, self.models, strict=True):
            caption = f"Update {update:,}. A positive weight means that the unit likes the film."
            if update == 0:
                caption = "Edwin Chen's six viewers and the films they like. No one names a genre."
            yield Frame(partial(draw, model=model), caption, QUICK if update else SLOW, 0)
        show = partial(draw, model=model, names=self.names)
        yield Frame(show, "We might call unit 1 “{}” and unit 2 “{}”.".format(*self.names), SLOW, 0)
        caption = "A new viewer likes LOTR 3 and Titanic, and has not rated the rest."
        yield Frame(partial(show, setting=NEWCOMER), caption, setting=NEWCOMER, asks=True)
        yield from self.trial(NEWCOMER)
        (frame,) = self.trial(OPPOSITE)
        yield frame._replace(caption=f"Swap Titanic for Avatar. {frame.caption}")

    def trial(self, setting: int) -> Story:
        """Recommend the likely film that these ticks lift most, and not one that everyone likes."""
        model, liked = self.models[-1], LIKED[setting]
        chances, usual = beliefs(model, liked), beliefs(model, LIKED[0])
        lifts = np.where(liked | (chances[2:] < 0.5), 0, (chances - usual)[2:])
        best = int(lifts.argmax()) if lifts.max() > 0.1 else None
        caption = "No film stands out for this viewer, though LOTR 3 pleases everyone."
        if not setting:
            caption = "No film is ticked, so these are anyone's chances. Tick the ones you like."
        elif best is not None:
            caption = (
                f"We recommend {FILMS[best]}: the “{self.names[chances[:2].argmax()]}” unit turns "
                f"on, and lifts it from {usual[2 + best]:.0%} to {chances[2 + best]:.0%}."
            )
        show = partial(draw, model=model, names=self.names, setting=setting)
        yield Frame(partial(show, chances=chances, best=best), caption, LONG, setting)


def draw(
    left: Panel, right: Panel, model: Model, names: list[str] | None = None, setting: int = 0,
    chances: Array | None = None, best: int | None = None,
) -> None:  # fmt: skip
    """Draw the six viewers and the weights, and then a new viewer's ticks and chances."""

    def draw_chance(y: float, number: int, colour: str) -> None:
        right.box((292, y - 10, 104, 20), PALE)
        right.box((292, y - 10, 0 if chances is None else 104 * chances[number], 20), colour)
        right.text(470, y, "?" if chances is None else f"{chances[number]:.0%}", "bold right")

    left.text(228, 44, "Six viewers", "bold")
    left.text(398, 16, "Weights", "bold")
    right.text(4, 82, TICKS.name, "left", fill=GREY)
    for unit in range(2):
        left.text(358 + 81 * unit, 44, f"unit {unit + 1}", fill=GREY)
        label = f"Unit {unit + 1}: {names[unit] if names else '?'}"
        right.text(4, 14 + 32 * unit, label, "bold left", fill=BLUE)
        draw_chance(14 + 32 * unit, unit, BLUE)
    for film, title in enumerate(FILMS):
        y = 84 + 46 * film
        left.box((0, y - 23, 316, 46), PAPER if film % 2 else "#eef1f6")
        left.text(4, y, title, "left")
        for viewer, likes in enumerate(VIEWERS[film]):
            left.disc(162 + 27 * viewer, y, 10 if likes else 3, INK, stroke="none")
        for x, weight in zip([358, 439], model.weights[:, film], strict=True):
            left.box(
                (x - 38, y - 21, 76, 42), BLUE if weight > 1 else CREAM if weight < -1 else PALE
            )
            left.text(x, y, signed(weight, 1), "bold", fill=PAPER if weight > 1 else INK)

        y = 126 + 61 * film
        right.box((2, y - 26, 476, 52), *((CREAM, INK) if film == best else (PAPER, PALE)))
        right.box((14, y - 16, 32, 32), INK if LIKED[setting, film] else PAPER, INK)
        right.line([21, 28, 39], [y, y + 8, y - 8], PAPER, 4)  # white, so seen only in a full box
        right.text(60, y, title, "bold left" if film == best else "left", size=24)
        if not LIKED[setting, film]:
            draw_chance(y, 2 + film, AMBER)
