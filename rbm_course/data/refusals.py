"""The error that the readers raise, the wording that its messages share, and the size limits."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import prod

from rbm_course.support.checks import size_of
from rbm_course.support.files import PathLike

MAX_BYTES = 2 * 2**30  # after unpacking
MAX_VALUES = 250_000_000  # 2 GB as float64; all of MNIST is 55 million


class Refusal(ValueError):
    """The reason why a file was not read, in words for the user.

    `guesses` holds the options of `read_data` that are most likely to solve the problem, if any
    can. A guess of None means that the option was given wrongly and should be left out.
    """

    def __init__(self, message: str, **guesses: object) -> None:
        super().__init__(message)
        self.guesses = guesses


@contextmanager
def naming_the_file(path: PathLike) -> Iterator[None]:
    """Start any refusal with the file's name."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}", **refusal.guesses) from None


def option(name: str, value: object) -> str:
    """Spell an option for the command line and for Python, since users of both see the message."""
    in_python = f'"{value}"' if isinstance(value, str) else value
    return f"{_join(_option_words(name, value))} ({name}={in_python} in Python)"


def command_line(start: Sequence[str], options: Mapping[str, object]) -> str:
    """Return a command to paste: its first words, and then each option that is not None."""
    words = ["rbm-course", *start]
    for name, value in options.items():
        if value is not None:
            words += _option_words(name, value)
    return _join(words)


def flag(name: str) -> str:
    """Return the command line's name for an option, such as --label-column for label_column."""
    return "--" + name.replace("_", "-")


def _option_words(name: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return [flag(name), "yes" if value else "no"]
    if isinstance(value, range):
        return [flag(name), f"{value[0]}-{value[-1]}"]
    if isinstance(value, tuple):
        numbers = [f"{number:.15g}" for number in value]
        return [flag(name), "x".join(numbers)] if name == "shape" else [flag(name), *numbers]
    return [flag(name), str(value)]


def _join(words: list[str]) -> str:
    """Join words with the quoting that this system's shell needs."""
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
