"""Demos as self-contained pages. Python trains and draws; the page's script plays and samples."""

import json
from collections.abc import Sequence
from html import escape
from itertools import islice
from pathlib import Path
from string import Template
from typing import Any

from rbm_course.demos.catalogue import DEMOS
from rbm_course.demos.demo import KEYS, Demo, Frame
from rbm_course.demos.panel import Panel
from rbm_course.support.files import PathLike, refuse_to_overwrite, whole_file

_FIELDS = "name", "title", "question", "heights", "alt_text", "hint", "source", "seed"
_WEB = Path(__file__).with_name("web")


def save_pages(demos: Sequence[Demo], folder: PathLike, *, overwrite: bool = False) -> list[Path]:
    """Write NAME.html for each demo and, for several, index.html. Return the paths in order.

    Each page leads on to the others, and to those that are in the folder already.
    """
    names = [demo.name for demo in demos] + ["index"] * (len(demos) > 1)
    paths = [Path(folder, f"{name}.html") for name in names]
    refuse_to_overwrite(paths, overwrite)
    there = {*names, *(path.stem for path in Path(folder).expanduser().glob("*.html"))}
    known = [name for name in [*DEMOS, "index"] if name in there]
    lecture = known if len(known) > len(names) else names
    decks = [_deck(demo) for demo in demos]
    cards = [{field: deck[field] for field in (*_FIELDS, "cover")} for deck in decks]
    index = {"name": "index", "title": "Restricted Boltzmann Machines", "cards": cards}
    for path, deck in zip(paths, [*decks, index], strict=False):
        with whole_file(path, overwrite=overwrite) as draft:
            draft.write_text(_page(deck, lecture), encoding="utf-8")
    return paths


def notebook_html(demo: Demo) -> str:
    """Return the demo's page in a frame, which keeps its keys and styles from the notebook's."""
    style = "width: 100%; max-width: 1024px; height: 700px; border: 1px solid #dde2ea"
    page, title = escape(_page(_deck(demo), [demo.name])), escape(demo.title)
    return f'<iframe title="{title}" style="{style}" allow="fullscreen" srcdoc="{page}"></iframe>'


def _deck(demo: Demo) -> dict[str, Any]:
    """Return all that the script needs to play one demo. Frames share their shapes, by number."""
    shapes: dict[str, int] = {}

    def packed(frame: Frame) -> dict[str, Any]:
        frame.draw(*(panels := (Panel(), Panel())))
        svgs = [[_svg(tag, **shape) for tag, shape in panel.shapes] for panel in panels]
        numbers = [[shapes.setdefault(svg, len(shapes)) for svg in panel] for panel in svgs]
        return frame._asdict() | {"draw": numbers}

    story, live = [*map(packed, demo.story())], demo.for_sampler()
    trials = (islice(demo.trial(n), 1 if live else None) for n in range(demo.n_settings))
    deck = {"story": story, "trials": [[*map(packed, trial)] for trial in trials], "live": live}
    deck |= {field: getattr(demo, field) for field in _FIELDS}
    svgs, asking = list(shapes), next((frame for frame in story if frame["asks"]), story[0])
    deck["cover"] = "".join(svgs[number] for number in asking["draw"][0])
    return deck | {"shapes": svgs, "control": demo.control and demo.control._asdict()}


def _svg(tag: str, words: str = "", **attributes: Any) -> str:
    pairs = "".join(f" {name}='{value}'" for name, value in attributes.items() if value)
    return f"<{tag}{pairs}>{escape(words)}</{tag}>"


def _page(deck: dict[str, Any], lecture: list[str]) -> str:
    names = "page.html", "style.css", "gibbs.js", "controls.js", "samplers.js", "player.js"
    page, style, *scripts = ((_WEB / name).read_text("utf-8") for name in names)
    data = json.dumps([deck, lecture, KEYS], default=lambda array: array.round(3).tolist())
    data = data.replace("<", "\\u003c")  # nothing else could end a script element early
    return Template(page).substitute(style=style, data=data, script="\n".join(scripts))
