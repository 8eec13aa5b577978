"""Writing results: whole or not at all, and never over earlier ones unasked."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]


def refuse_to_overwrite(paths: Iterable[Path], overwrite: bool) -> None:
    """Raise if a path is taken or cannot be written. Call it before long work, to fail early."""
    for path in map(Path.expanduser, paths):
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder. Choose another place for the file.")
        if path.exists() and not overwrite:
            raise FileExistsError(
                f"{path} already exists. Choose another place, or replace it with "
                "--overwrite (overwrite=True in Python)."
            )
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise PermissionError(
                f"Cannot write {path}: {nearest} is not a writable folder. Choose another place."
            )


@contextmanager
def whole_file(path: PathLike, *, overwrite: bool = False) -> Iterator[Path]:
    """Give a draft path with the same suffix, which becomes `path` if the block succeeds."""
    path = Path(path).expanduser()
    refuse_to_overwrite([path], overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
