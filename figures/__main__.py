"""Redraws every picture in this folder: `python -m figures`."""

import io
import re
from pathlib import Path

from PIL import Image, ImageOps

from rbm_course import load_digits, plot_weights, rbm
from rbm_course.demos import DEMOS, demo_figure
from rbm_course.plots import new_figure

FOLDER = Path(__file__).parent
SPEED_ROW = r"^\| (.+?) \| .+? \| (.+?) \| .+? \| \*\*([\d.]+)\*\* \|$"


def weights():
    trained = rbm(30, load_digits().inputs[:, :1000], 0.09, 5000, quiet=True, rng=1)
    plot_weights(trained).savefig(FOLDER / "weights.png")


def demos():
    width, height = 640, 480
    sheet = Image.new("RGB", (2 * width, 3 * height))
    for index, name in enumerate(DEMOS):
        png = io.BytesIO()
        demo_figure(name).savefig(png, format="png")
        slide = Image.open(png).resize((width - 4, height - 4), Image.Resampling.LANCZOS)
        sheet.paste(ImageOps.expand(slide, 2, "grey"), (index % 2 * width, index // 2 * height))
    sheet.save(FOLDER / "demos.png")


def speed():
    """Chart the tables of whole jobs in docs/speed.md."""
    page = (FOLDER.parent / "docs/speed.md").read_text(encoding="utf-8")
    work, peers, ratios = zip(*re.findall(SPEED_ROW, page, re.M), strict=True)
    figure = new_figure(figsize=(10, 1 + 0.32 * len(work)), layout="constrained")
    axes = figure.add_subplot(xlabel="Times faster than the fastest other way", xmargin=0.25)
    rows = [name.replace("`", "") for name in work]
    bars = axes.barh(rows, [*map(float, ratios)], 0.6, color="#7aa6d6")
    labels = [f"{ratio} x {peer.strip('`')}" for ratio, peer in zip(ratios, peers, strict=True)]
    axes.bar_label(bars, labels, padding=4, fontsize=9)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(FOLDER / "speed.png")


if __name__ == "__main__":
    for draw in weights, demos, speed:
        draw()
