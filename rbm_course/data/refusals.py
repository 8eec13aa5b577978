"""The limits on size, and the wording that refusals share."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import prod
from typing import Any

from rbm_course.support.checks import size_of
from rbm_course.support.files import PathLike

MAX_BYTES = 2 * 2**30  # after unpacking
MAX_VALUES = 250_000_000  # 2 GB as float64; all of MNIST is 55 million


class Refusal(ValueError):
    """A reader's own explanation, with the options that are likeliest to answer it, if any."""

    def __init__(self, message: str, **guesses: Any) -> None:
        super().__init__(message)
        self.guesses = guesses


@contextmanager
def naming_the_file(path: PathLike) -> Iterator[None]:
    """Start any refusal with the file's name."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}", **refusal.guesses) from None


def option(name: str, value: Any) -> str:
    """Spell an option for the command line and for Python, as messages reach users of both."""
    python = f'"{value}"' if isinstance(value, str) else value
    return f"{command_line([], {name: value}).partition(' ')[2]} ({name}={python} in Python)"


def command_line(start: Sequence[str], options: Mapping[str, Any]) -> str:
    """Return a command to paste: its first words, and then the options."""
    words = ["rbm-course", *start]
    for name, value in (pair for pair in options.items() if pair[1] is not None):
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, range):
            value = f"{value[0]}-{value[-1]}"
        elif name == "shape":
            value = "x".join(map(str, value))
        values = value if name == "value_range" else [value]
        words += [f"--{name.replace('_', '-')}", *map(str, values)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def check_bytes(n_bytes: int) -> None:
    """Refuse a file that unpacks to more than `MAX_BYTES`."""
    if n_bytes > MAX_BYTES:
        raise Refusal(f"It is too large: over {MAX_BYTES / 2**30:g} GiB. Save fewer cases.")


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse an array of more than `MAX_VALUES` numbers. Call it before making the array."""
    if prod(shape) > MAX_VALUES:
        found = f"{size_of(shape)} values are over the limit of {MAX_VALUES:,}"
        raise Refusal(f"It is too large: {found}. Save fewer cases.")
