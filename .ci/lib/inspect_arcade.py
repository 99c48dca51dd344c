"""Uses the inspector's page with the mouse and the keyboard, while the arcade game runs.

    inspect_arcade.py BINARY SCREENSHOTS

Each check waits for the page to show something, never for a length of time.
"""

import base64
import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

from playtest import PATIENCE, Chromium, running

WIDTH, HEIGHT = 1440, 860
PAUSED_AT = 900
CONTROL = 2  # Among the modifiers of a key's event.


class Page(Chromium):
    def __init__(self, binary, arguments, screenshots, stack):
        self.game = stack.enter_context(running(binary, *map(str, arguments), stdout=subprocess.PIPE, text=True))
        self.screenshots = screenshots
        super().__init__(self.game.stdout.readline().split()[-1], stack, WIDTH, HEIGHT, ["--disable-gpu"])

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def wait(self, what, read, holds=bool):
        deadline = time.monotonic() + PATIENCE
        while not ((value := read()) is not None and holds(value)):
            if time.monotonic() > deadline:
                self.photograph("failed")
                sys.exit(f"the page never showed {what}; it had {value!r}\n{self.log()}")
            time.sleep(0.05)
        return value

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(it => it.value || it.textContent)")

    def expect(self, selector, holds=bool):
        """The text of the first element that matches, once it is the given one or passes the given test."""
        test = holds if callable(holds) else lambda text: text == holds
        return self.wait(f"the right text in {selector}", lambda: next(iter(self.texts(selector) or []), None), test)

    def mouse(self, kind, selector, share=0.5, **more):
        find = f"document.querySelector({json.dumps(selector)})?.getBoundingClientRect().toJSON()"
        box = self.wait(selector, lambda: self.evaluate(find), lambda box: box["width"] > 0)
        self.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + share * box["width"], y=box["y"] + box["height"] / 2, **more)

    def click(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)})?.scrollIntoView({{block: 'nearest'}})")
        for kind in "mousePressed", "mouseReleased":
            self.mouse(kind, selector, button="left", clickCount=1)

    def drag(self, selector, start, end):
        self.mouse("mousePressed", selector, start, button="left", clickCount=1)
        self.mouse("mouseMoved", selector, end, button="left", buttons=1)
        self.mouse("mouseReleased", selector, end, button="left", clickCount=1)

    def press(self, key, text="", **more):
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, **more)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, **more)

    def fill(self, selector, text):
        """Clicks a box, selects all that it holds, and types over that one key at a time."""
        self.click(selector)
        self.press("a", modifiers=CONTROL, windowsVirtualKeyCode=ord("A"))
        for letter in text:
            self.press(letter, letter)
        self.expect(selector, text)

    def enter(self, selector, text):
        self.fill(selector, text)
        self.press("Enter", "\r")

    def shows_tick(self, tick):
        self.wait(f"the values at {tick}", lambda: self.evaluate("document.getElementById('details').dataset.tick"), str(tick).__eq__)

    def photograph(self, name):
        (self.screenshots / f"{name}.png").write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


def debug_the_ship(page):
    speed = '.leaf[data-name="Velocity"][data-field="0.x"]'
    page.expect("#mode", "paused")
    page.expect("#tick", str(PAUSED_AT))

    print("find the ship")
    page.fill("#search", "ship")
    page.expect("#matches", "1")
    page.click(".row")
    page.expect("#selected-title", "Ship")
    page.expect(".preview", "2.5 of 2.5 s, finished")
    present = page.expect(speed)

    print("scrub back")
    page.drag("#timeline", 0.9, 0.6)
    tick = int(page.expect("#tick", lambda text: 0.55 < int(text) / PAUSED_AT < 0.65))
    page.shows_tick(tick)
    earlier = page.expect(speed, present.__ne__)

    print("see who changed its velocity")
    page.click(speed)
    page.expect(".write span", str(tick))
    page.expect(".write span:last-child", earlier)
    page.wait("`fly` among the writers", lambda: page.texts("#writers b"), lambda writers: "fly" in writers)
    page.wait("`fly` marked in the schedule", lambda: page.texts(".system.writer"), lambda names: any(name.startswith("fly") for name in names))
    page.expect("#edit-note", lambda text: text.startswith("rewind to edit"))
    page.fill("#search", "-mote")
    page.expect("#matches", lambda text: int(text) > 1)
    page.press("Escape")
    page.expect('#writers[aria-busy="false"]')
    page.photograph("past")
    before = page.texts(".write span")[2]
    page.press("ArrowLeft")
    page.shows_tick(tick - 1)
    page.expect(speed, before)

    print("edit a value")
    page.click("#live")
    page.shows_tick("present")
    page.expect(speed, present)
    page.enter("#new-value", "<img src=x>")
    page.expect("#edit-note", lambda text: text.startswith("`<img src=x>` is not a number"))
    page.enter("#new-value", "123")
    page.expect(speed, "123.0")
    page.click("#step")
    page.expect("#tick", str(PAUSED_AT + 1))
    host, fly = [str(PAUSED_AT + 1), "(host)", present, "→", "123.0"], [str(PAUSED_AT + 1), "fly", "123.0"]
    page.wait("the edit among the writes", lambda: page.texts(".write span"), lambda cells: cells[:3] == fly and cells[5:10] == host)
    page.photograph("edited")

    print("give the game a string that looks like markup")
    markup, name = "</script><img src=x onerror=console.log(1)>&amp;", '.leaf[data-name="Pilot"]'
    page.fill("#search", "pilot")
    page.expect(".row b", "Pilot")
    page.press("Enter", "\r")
    page.click(name)
    page.expect("#new-value", "Autopilot")
    page.enter("#new-value", markup)
    page.expect(name, f'"{markup}"')
    page.click("#step")
    page.expect(".row .summary", f'{{ name: "{markup}" }}')
    page.expect(".write span:last-child", f'"{markup}"')
    page.wait("itself without an image", lambda: page.texts("img"), [].__eq__)
    page.photograph("text")

    print("rewind, and play on")
    page.enter("#tick", "600")
    page.shows_tick(600)
    page.click("#rewind")
    page.expect("#mode", "paused")
    page.expect("#tick", "600")
    page.click("#pause")
    page.expect("#tick", lambda text: int(text) > 780)
    page.expect(".system .time", lambda text: text[0].isdigit() or text == "–")
    page.click('[data-tab="singletons"]')
    page.wait("the tally", lambda: page.texts(".row .summary"), lambda rows: any(row.startswith("{ score") for row in rows))
    page.photograph("live")

    page.game.terminate()
    page.expect("#banner", lambda text: "cannot be reached" in text)


def scroll_through_a_crowd(page):
    print("scroll through 100,000 motes")
    page.fill("#search", "mote")
    page.expect("#matches", "100,000")
    page.mouse("mouseWheel", "#list", deltaX=0, deltaY=1e7)
    page.wait("the last mote", lambda: page.texts(".row .id"), lambda ids: "99999v1" in ids and len(ids) < 20)
    page.photograph("crowd")


def main(binary, screenshots):
    screenshots.mkdir(parents=True, exist_ok=True)
    for scene, arguments in (debug_the_ship, [900, PAUSED_AT]), (scroll_through_a_crowd, [100_000, 1]):
        with contextlib.ExitStack() as stack:
            page = Page(binary, arguments, screenshots, stack)
            scene(page)
            if page.log():
                sys.exit(f"the page has logged errors:\n{page.log()}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
