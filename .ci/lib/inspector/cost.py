"""Prints what an open page adds to the frames of the strategy game, as the game's thread has timed it.

    cost.py BINARY

It is a measurement, and no check.
"""

import sys
import tempfile
from pathlib import Path

from page import Page, leaf
from run import inspected

FRAMES = 150


def measure(page, name):
    page.lets_pass(5)
    page.evaluate("profile.frames = []")
    frames = page.wait("enough frames", lambda: page.evaluate(f"profile.frames.length >= {FRAMES} ? profile.frames : null"))
    costs = sorted(frame[5] for frame in frames)
    mean, ninety_ninth = sum(costs) / len(costs), costs[len(costs) * 99 // 100]
    print(f"{name:<44}{mean:>8.2f}{ninety_ninth:>8.2f}{costs[-1]:>8.2f}", flush=True)


def main(binary):
    with inspected(Path(tempfile.gettempdir()), binary) as (_, address, browser):
        page = Page(browser, address)
        page.set_running(True)
        print(f"{'ms added to a frame':<44}{'mean':>8}{'99%':>8}{'most':>8}")
        measure(page, "entities and the map")
        page.enter("#search", "legs health.lost>=0")
        page.plot(leaf("Transform2d", "position.x"))
        measure(page, "the same, with a search, a trail and a plot")
        for tab, panel in ("singletons", "schedule"), ("types", "frames"):
            page.click(f'[data-tab="{tab}"]')
            page.click(f'[data-panel="{panel}"]')
            measure(page, f"{tab} and {panel}, with the plot")


if __name__ == "__main__":
    main(sys.argv[1])
