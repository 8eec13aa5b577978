"""Pack this copy of rbm_course, so that students and Gradescope run the lecturer's own version."""

import io
import json
import zipfile
from configparser import ConfigParser
from importlib import metadata
from pathlib import Path

from rbm_course import __version__
from rbm_course.grading.archives import files_in
from rbm_course.grading.rubrics.catalogue import ASSIGNMENTS, PACKAGE, assignments_folder

ARCHIVE = "rbm_course.zip"
PYPROJECT = """[build-system]
requires = ["setuptools>=68"]
build-backend = "setuptools.build_meta"

[project]
name = "rbm_course"
version = "{version}"
requires-python = ">=3.11"
dependencies = {dependencies}
scripts = {{rbm-course = "rbm_course.cli:main"}}

[tool.setuptools]
packages.find.include = ["rbm_course*"]
package-data."*" = ["*"]

[tool.setuptools.data-files]
{data_files}
"""


def git_address() -> str | None:
    """Return the public address and commit from which this package was installed, if it was."""
    for installed in metadata.distributions(name="rbm_course"):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        if origin.get("url", "").startswith("https:") and "vcs_info" in origin:
            return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return None


def dependencies() -> list[str]:
    """Return the packages that this one needs. A clone need not have been installed."""
    settings = ConfigParser()
    settings.read(PACKAGE.parent / "setup.cfg", "utf-8")
    if settings.get("metadata", "name", fallback="") == "rbm_course":
        return settings["options"]["install_requires"].strip().splitlines()
    return [line for line in metadata.requires("rbm_course") or [] if "extra ==" not in line]


def package_files() -> dict[str, Path]:
    """Return the files that marking needs, by their places in a clone.

    The lecturer's notes, which answer the written questions, are left out.
    """
    files = {f"rbm_course/{file.as_posix()}": PACKAGE / file for file in files_in(PACKAGE)}
    paths = sorted((assignments_folder() / "lecturer").glob("*.py"))
    for name in ASSIGNMENTS:
        folder = assignments_folder() / name
        paths += [folder / "README.md", folder / "starter.py", folder / "experiment.py"]
    for path in paths:
        files[f"assignments/{path.parent.name}/{path.name}"] = path

    for path in [PACKAGE.parent / "LICENSE", *installed_licences()]:
        if path.is_file():
            files.setdefault("LICENSE", path)
    return files


def installed_licences() -> list[Path]:
    installed = metadata.distributions(name="rbm_course")
    files = [file for one in installed for file in one.files or [] if file.name == "LICENSE"]
    return [Path(str(file.locate())) for file in files]


def installable_zip() -> bytes:
    """Return an archive for `pip install`. The same files always give the same bytes."""
    data_files = [
        f'"share/rbm_course/{name}" = ["assignments/{name}/*"]'
        for name in (*ASSIGNMENTS, "lecturer")
    ]
    pyproject = PYPROJECT.format(
        version=__version__,
        dependencies=json.dumps(dependencies()),
        data_files="\n".join(data_files),
    )
    contents = {name: path.read_bytes() for name, path in package_files().items()}
    contents["pyproject.toml"] = pyproject.encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(f"rbm_course-{__version__}/{name}")  # it has a fixed date
            entry.external_attr = 0o100644 << 16  # an ordinary file that anyone may read
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
