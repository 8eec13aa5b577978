import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def display():
    """A virtual screen of a projector's size."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb or xdotool is not installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def xdotool(display):
    """Sends the screen real key and mouse events."""
    environment = os.environ | {"DISPLAY": display}
    return lambda *words: (
        subprocess.run(["xdotool", *words], env=environment, capture_output=True).stdout
    )
