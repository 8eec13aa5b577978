"""List the files in a folder, and unpack zips without trusting them."""

import io
import os
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

MOST_ENTRIES = 50_000
CLUTTER = {"__MACOSX", "__pycache__", "site-packages"}


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in CLUTTER


def files_in(folder: Path) -> list[Path]:
    """Return the files below a folder, relative to it, without hidden ones and other clutter."""
    files = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not is_clutter(name)]
        files += [Path(parent, name) for name in names if not is_clutter(name)]
    return sorted(file.relative_to(folder) for file in files if file.is_file())


def unpack(archive: Path, folder: Path, limit: int) -> int:
    """Unpack a zip into the folder, unless it is too large or leads outside. Return its size."""
    try:
        with zipfile.ZipFile(archive) as opened:
            entries = opened.infolist()
            size = sum(entry.file_size for entry in entries)  # zipfile writes no more than this
            if size > limit or len(entries) > MOST_ENTRIES:
                raise ValueError(
                    f"{archive.name} unpacks to {size / 1e6:,.0f} MB in {len(entries):,} files. "
                    f"The limit is {limit / 1e6:,.0f} MB and {MOST_ENTRIES:,} files: "
                    "leave out what is not code."
                )
            for entry in entries:
                path = PureWindowsPath(entry.filename)  # which takes both kinds of slash
                if path.root or ".." in path.parts:
                    raise ValueError(
                        f"{archive.name} holds {entry.filename!r}, which leads outside its folder. "
                        "Remove that entry."
                    )
                entry.filename = entry.filename.replace("\\", "/")
            opened.extractall(folder, entries)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"{archive.name} cannot be unpacked ({error}). Zip it again.") from None
    return size


def zipped(files: dict[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
