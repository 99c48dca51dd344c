"""Plays the arcade game in Chromium, through the server, with a native process as the other player.

    play_online.py SERVER WINGMAN SITE SCREENSHOTS

Each check waits for a line that one of the two prints, so a slow machine only takes longer.
"""

import contextlib
import re
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from playtest import CYAN, FIELD, HEIGHT, PATIENCE, PINK, WIDTH, Browser, Picture, running

CODE = "K7QX-29MB"


class Process:
    """A program, and the lines that it has printed."""

    def __init__(self, stack, *command):
        self.process = stack.enter_context(running(*command, stdout=subprocess.PIPE, text=True))
        self.lines = []
        threading.Thread(target=lambda: [self.lines.append(it.strip()) for it in self.process.stdout], daemon=True).start()


def checksums(lines):
    found = (re.search(r"tick (\d+) checksum (\w+)", line) for line in lines)
    return {int(it[1]): it[2] for it in found if it}


def play(server, wingman, site, screenshots, stack):
    page = Browser(site, stack)
    native = None

    def evaluate(expression):
        """None while the page is being loaded again, as it is after an error."""
        try:
            return page.call("Runtime.evaluate", expression=expression)["result"].get("value")
        except SystemExit as failure:
            if "-32000" not in str(failure):
                raise

    def expect(name, holds):
        deadline = time.monotonic() + PATIENCE
        # Any call also collects what the page has logged.
        while not (held := evaluate("true") and holds()):
            if time.monotonic() > deadline:
                sys.exit("\n".join([f"never saw: {name}", "page:", *page.console[-20:], str(error()),
                                    "native:", *(native.lines[-20:] if native else [])]))
            time.sleep(0.1)
        print(f"ok  {name}", flush=True)
        return held

    def press(key, number, text=""):
        for kind in ["keyDown", "keyUp"]:
            page.call("Input.dispatchKeyEvent", type=kind, key=key, code=key, windowsVirtualKeyCode=number, text=text)

    def resize(shrink):
        """Drawing in software is slow, and a page with hardly a frame a second cannot keep up with the match."""
        page.call("Emulation.setDeviceMetricsOverride", width=WIDTH // shrink, height=HEIGHT // shrink,
                  deviceScaleFactor=1, mobile=False)

    def error():
        return evaluate("document.querySelector('output')?.value") or ""

    def enter(address, code):
        expect("the form asks for an address", lambda: evaluate("document.activeElement?.name == 'server'"))
        evaluate("document.activeElement.select(); document.querySelector('output').value = ''")
        page.call("Input.insertText", text=address)
        press("Tab", 9)
        page.call("Input.insertText", text=code)
        press("Enter", 13, "\r")

    def newest():
        return max(checksums(native.lines), default=0)

    def agree(name):
        """Waits until both have confirmed a tick that the native one has not reached yet."""
        reached = newest()
        def common():
            ours, theirs = checksums(page.console), checksums(native.lines)
            if differing := [tick for tick in ours.keys() & theirs.keys() if ours[tick] != theirs[tick]]:
                sys.exit(f"the checksums differ after tick {min(differing)}")
            return [f"tick {tick}: {ours[tick]}" for tick in sorted(ours.keys() & theirs.keys()) if tick > reached]
        return expect(name, common)[-1]

    def sees(name, text, act=lambda: None):
        """Acts again and again, since a page that has not quite taken its seat drops a press."""
        before = len(native.lines)
        expect(name, lambda: act() or any(text in line for line in native.lines[before:]))

    def tap(key):
        page.key(key, True)
        page.key(key, False)

    @contextlib.contextmanager
    def hidden():
        other = page.call("Target.createTarget", url="about:blank")
        page.call("Target.activateTarget", **other)
        expect("the tab is hidden", lambda: evaluate("document.hidden"))
        yield
        page.call("Target.closeTarget", **other)
        page.call("Page.bringToFront")

    def start(name):
        key = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "key"
        started = Process(stack, server, "--listen", "127.0.0.1:0", "--key", key, "--drain-seconds", "0")
        return expect(name, lambda: started.lines)[0]

    address, other = start("the server prints its address"), start("another has another key")
    resize(10)
    place = address.split("#")[0]
    enter(f"{place}#{other.split('#')[1]}", CODE)
    expect("the browser refuses a server with the wrong key", lambda: "cannot connect" in error())

    native = Process(stack, wingman, "open", address, CODE)
    expect("the native player opens the room", lambda: any("seat" in line for line in native.lines))
    enter(address, "K7QX-29NB")
    expect("the page shows that a code is mistyped", lambda: "no room has this code" in error())

    enter(f" {address} ", CODE.lower().replace("-", " "))
    agree("the match starts")
    page.key("ArrowUp", True)
    sees("the page's keys start a game and an engine", "Playing, engines on: 1", lambda: tap("Enter"))
    sees("the engine stops", "engines on: 0", lambda: page.key("ArrowUp", False))

    def both_ships():
        tap("Enter")
        picture = Picture(page.pixels())
        picture.save(screenshots / "two-ships.png")
        return picture.shows(CYAN, FIELD) and picture.shows(PINK, FIELD) and not picture.shows(PINK, FIELD, 2000)

    resize(1)
    expect("the page draws both ships", both_ships)
    resize(10)
    agree("they agree")

    with hidden():
        left_at = newest()
        expect("the native player flies on", lambda: newest() >= left_at + 120)
        if max(checksums(page.console)) >= left_at + 120:
            sys.exit("the hidden tab ran on, so it has nothing to catch up")
    agree("the tab catches up")

    with hidden():
        sees("the server drops a tab that stays hidden", "has left")
        before = len(native.lines)
    expect("the tab takes its seat back", lambda: any("is back" in line for line in native.lines[before:]))
    sees("its keys work again", "screen Menu", lambda: tap("Escape"))
    print("ok ", agree("they end on one checksum"))


if __name__ == "__main__":
    *programs, folder = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as cleanup:
        play(*programs, Path(folder), cleanup)
