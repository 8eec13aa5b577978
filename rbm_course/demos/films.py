"""Edwin Chen's six viewers: two hidden units find two tastes, and recommend a film."""

from functools import cached_property, partial

import numpy as np

from rbm_course.demos.demo import LONG, QUICK, SLOW, Control, Demo, Frame, Story
from rbm_course.demos.panel import AMBER, BLUE, CREAM, GREY, INK, PALE, PAPER, Panel, signed
from rbm_course.model.completion import completed
from rbm_course.model.machine import Model
from rbm_course.support.checks import Array

FILMS = ["Harry Potter", "Avatar", "LOTR 3", "Gladiator", "Titanic", "Glitter"]
_LIKES = ["111000", "101000", "111000", "001110", "001100", "001110"]
VIEWERS = np.array([list(likes) for likes in _LIKES], float).T
TASTES = {(1, 1, 1, 0, 0, 0): "fantasy", (0, 0, 0, 1, 1, 1): "Oscar winners"}
TICKS = Control("ticks", "A new viewer likes", 1, (0, 95, 480, 365), FILMS)
LIKED = np.arange(64)[:, None] >> np.arange(6) & 1 == 1  # for each setting; the rest are unrated
NEWCOMER, OPPOSITE = 0b010100, 0b000110
UPDATES = [1, *range(100, 1000, 100), *range(1000, 3001, 500)]


def tastes(model: Model) -> list[str]:
    """Name each hidden unit after the group of viewers that turns it on."""
    return [TASTES.get(tuple(on), "mixed") for on in model.hidden_probabilities(VIEWERS) > 0.5]


class Films(Demo):
    name = "films"
    title = "Two hidden units, two tastes"
    question = "What will this viewer like?"
    hint = "Tick your films"
    alt_text = "Six viewers' films, two hidden units' weights, and what a new viewer may like."
    heights, control, n_settings = (340, 460), TICKS, len(LIKED)

    @cached_property
    def models(self) -> list[Model]:
        """The model after each number of `UPDATES`."""
        return self.trained(VIEWERS, UPDATES, n_components=2, learning_rate=0.2, weight_decay=0.005)

    def story(self) -> Story:
        for update, model in zip(UPDATES, self.models, strict=True):
            show = partial(draw, model=model, setting=0, chances=None, best=None)
            caption = f"Update {update:,}. A positive weight means that the unit likes the film."
            opening = "Edwin Chen's six viewers and the films they like. No one names a genre."
            yield Frame(show, caption, QUICK, 0) if update > 1 else Frame(show, opening, SLOW, 0)
        yield Frame(show, "Call unit 1 “{}” and unit 2 “{}”.".format(*tastes(model)), SLOW, 0)
        caption = "A new viewer likes LOTR 3 and Titanic, and has not rated the rest."
        yield Frame(partial(show, setting=NEWCOMER), caption, setting=NEWCOMER, asks=True)
        yield from self.trial(NEWCOMER)
        (frame,) = self.trial(OPPOSITE)
        yield frame._replace(caption=f"Swap Titanic for Avatar. {frame.caption}")

    def trial(self, setting: int) -> Story:
        """Recommend the likely film that these ticks lift most, and not one that everyone likes."""
        model, liked = self.models[-1], LIKED[setting]
        films, units, _ = completed(model, np.where(LIKED[[setting, 0]].T, 1, np.nan))
        chances, usual = np.vstack([units, films]).T  # of the two units, then of the six films
        lifts = np.where(liked | (chances[2:] < 0.5), 0, (chances - usual)[2:])
        best = int(lifts.argmax()) if lifts.max() > 0.1 else None
        caption = "No film stands out for this viewer, though LOTR 3 pleases everyone."
        if not setting:
            caption = "No film is ticked, so these are anyone's chances. Tick the ones you like."
        elif best is not None:
            caption = (
                f"We recommend {FILMS[best]}: the “{tastes(model)[chances[:2].argmax()]}” unit "
                f"turns on, and lifts it from {usual[2 + best]:.0%} to {chances[2 + best]:.0%}."
            )
        show = partial(draw, model=model, setting=setting, chances=chances, best=best)
        yield Frame(show, caption, LONG, setting)


def draw(
    left: Panel, right: Panel, model: Model, setting: int, chances: Array | None, best: int | None
) -> None:
    """Draw the six viewers and the weights, and then a new viewer's ticks and chances."""
    left.text(228, 44, "Six viewers", "bold")
    left.text(398, 16, "Weights", "bold")
    right.text(4, 82, TICKS.name, "left", fill=GREY)
    for unit, name in enumerate(tastes(model)):
        left.text(358 + 81 * unit, 44, f"unit {unit + 1}", fill=GREY)
        right.text(4, 14 + 32 * unit, f"Unit {unit + 1}: {name}", "bold left", fill=BLUE)
    for film, title in enumerate(FILMS):
        y = 84 + 46 * film
        left.text(4, y, title, "left")
        for viewer, likes in enumerate(VIEWERS[film]):
            left.disc(162 + 27 * viewer, y, 10 if likes else 3, INK, stroke="none")
        for x, weight in zip([358, 439], model.weights[:, film], strict=True):
            fill = BLUE if weight > 1 else CREAM if weight < -1 else PALE
            left.box((x - 38, y - 21, 76, 42), fill)
            left.text(x, y, signed(weight, 1), "bold", fill=PAPER if weight > 1 else INK)

        y = 126 + 61 * film
        right.box((2, y - 26, 476, 52), *((CREAM, INK) if film == best else (PAPER, PALE)))
        right.box((14, y - 16, 32, 32), INK if LIKED[setting, film] else PAPER, INK)
        right.line([21, 28, 39], [y, y + 8, y - 8], PAPER, 4)  # white, so seen only in a full box
        right.text(60, y, title, "bold left" if film == best else "left", size=24)
    for number in np.flatnonzero([True, True, *~LIKED[setting]]):
        y, share = [14, 46, *range(126, 460, 61)][number], 0 if chances is None else chances[number]
        right.box((292, y - 10, 104, 20), PALE)
        right.box((292, y - 10, 104 * share, 20), BLUE if number < 2 else AMBER)
        right.text(470, y, "?" if chances is None else f"{share:.0%}", "bold right")
