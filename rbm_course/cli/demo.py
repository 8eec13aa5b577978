"""`rbm-course demo`: a classroom demo in a window, or saved as a page or a GIF."""

import argparse

from rbm_course.cli import add_output_options, output_folder
from rbm_course.cli.data_options import READER_OPTIONS, add_data_options, read_chosen_data
from rbm_course.demos import DEMOS, make_demo, open_window, save_gif, save_pages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add a subcommand for each demo, and one for all of them."""
    summaries = {name: demo.title for name, demo in DEMOS.items()}
    summaries["all"] = "Save every demo as a page, with an index"
    subparsers = parser.add_subparsers(dest="name", required=True, metavar="NAME")
    for name, summary in summaries.items():
        epilog = None if name == "all" else "With --out or no display, a page is saved instead."
        demo = subparsers.add_parser(name, help=summary, description=summary, epilog=epilog)
        demo.add_argument("--seed", type=int, default=1, metavar="N", help="(default: 1)")
        add_output_options(demo)
        if name != "all":
            demo.add_argument("--gif", action="store_true", help="save the demo as a GIF")
        if name == "all" or DEMOS[name].takes_data:
            add_data_options(demo)


def run(options: argparse.Namespace) -> None:
    """Open the window, or write the files and print their paths."""
    own_data = {}
    if any(vars(options).get(name) is not None for name in ("file", *READER_OPTIONS)):
        own_data = {"data": read_chosen_data(options), "source": options.file.name}
    names = list(DEMOS) if options.name == "all" else [options.name]
    demos = [
        make_demo(name, seed=options.seed, **(own_data if DEMOS[name].takes_data else {}))
        for name in names
    ]
    if options.name != "all":
        if options.gif:
            path = output_folder(options) / f"{options.name}.gif"
            print(f"Wrote {save_gif(demos[0], path, overwrite=options.overwrite)}")
            return
        if options.out is None:
            if open_window(demos[0]):
                return
            print("No window can open here, so the demo is saved as a page.", flush=True)
    for path in save_pages(demos, output_folder(options), overwrite=options.overwrite):
        print(f"Wrote {path}")
