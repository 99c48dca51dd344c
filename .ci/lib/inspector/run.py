"""Plays the scenes of some games, each scene in a new tab. The scenes of one game go on from each other.

    run.py SCREENSHOTS MODULE=BINARY...
"""

import contextlib
import importlib
import subprocess
import sys
from pathlib import Path

from page import Browser, Page
from playtest import running


@contextlib.contextmanager
def inspected(screenshots, binary, *arguments):
    """A running game, the address of its inspector, and a browser."""
    with contextlib.ExitStack() as stack:
        game = stack.enter_context(running(binary, *map(str, arguments), stdout=subprocess.PIPE, text=True))
        address = game.stdout.readline().split()[-1]
        yield game, address, Browser(address, stack, screenshots)


def main(screenshots, programs):
    screenshots.mkdir(parents=True, exist_ok=True)
    for module, binary in (program.split("=", 1) for program in programs):
        for arguments, scenes in importlib.import_module(module).GAMES:
            with inspected(screenshots, binary, *arguments) as (game, address, browser):
                for scene in scenes:
                    print("the page", scene.__name__.replace("_", " "), flush=True)
                    page = Page(browser, address)
                    scene(page, game)
                    page.check(browser.log(), "")
                    page.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
