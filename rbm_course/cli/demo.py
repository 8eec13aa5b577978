"""`rbm-course demo`: a classroom demo in a window, or saved as a page or a GIF."""

import argparse

from rbm_course.cli import add_output_options, output_folder
from rbm_course.cli.data_options import READER_OPTIONS, add_data_options, read_chosen_data
from rbm_course.demos import DEMOS, make_demo, open_window, save_gif, save_pages
from rbm_course.demos.demo import Demo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add a subcommand for each demo, and one for all of them."""
    subparsers = parser.add_subparsers(dest="name", required=True, metavar="NAME")
    for name, demo in DEMOS.items():
        epilog = "With --out or no display, a page is saved instead."
        command = subparsers.add_parser(
            name, help=demo.title, description=demo.title, epilog=epilog
        )
        _add_common_options(command)
        command.add_argument("--gif", action="store_true", help="save the demo as a GIF")
        if demo.takes_data:
            add_data_options(command)

    summary = "Save every demo as a page, with an index"
    command = subparsers.add_parser("all", help=summary, description=summary)
    _add_common_options(command)
    add_data_options(command)


def _add_common_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="(default: 1)")
    add_output_options(parser)


def run(options: argparse.Namespace) -> None:
    """Open the window, or write the files and print their paths."""
    demos = _chosen_demos(options)
    if options.name == "all":
        _write_pages(demos, options)
    elif options.gif:
        path = output_folder(options) / f"{options.name}.gif"
        save_gif(demos[0], path, overwrite=options.overwrite)
        print(f"Wrote {path}")
    elif options.out is not None:
        _write_pages(demos, options)
    else:
        has_opened = open_window(demos[0])
        if not has_opened:
            print("No window can open here, so the demo is saved as a page.", flush=True)
            _write_pages(demos, options)


def _chosen_demos(options: argparse.Namespace) -> list[Demo]:
    """Return the demos to show. The user's data goes to those that can take it."""
    data = None
    if any(getattr(options, name, None) is not None for name in ["file", *READER_OPTIONS]):
        data = read_chosen_data(options)

    names = list(DEMOS) if options.name == "all" else [options.name]
    demos = []
    for name in names:
        if data is not None and DEMOS[name].takes_data:
            demos.append(make_demo(name, seed=options.seed, data=data, source=options.file.name))
        else:
            demos.append(make_demo(name, seed=options.seed))
    return demos


def _write_pages(demos: list[Demo], options: argparse.Namespace) -> None:
    for path in save_pages(demos, output_folder(options), overwrite=options.overwrite):
        print(f"Wrote {path}")
