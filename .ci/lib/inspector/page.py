"""A tab of headless Chromium that shows the inspector, and is used with the mouse and the keyboard.

Each check waits for the page to show something, never for a length of time.
"""

import base64
import json
import sys
import time

from playtest import PATIENCE, Chromium

WIDTH, HEIGHT = 1440, 860
CONTROL, SHIFT = 2, 8  # Among the modifiers of a key's event.
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "a": ord("A")}


def leaf(name, field):
    return f'.leaf[data-name="{name}"][data-field="{field}"]'


def number(text):
    """The first number in a text such as `1,250 of 52,016`."""
    return int(text.split()[0].replace(",", "").rstrip("…"))


class Browser(Chromium):
    """Its first tab has the address without the token, and so asks the game nothing."""

    def __init__(self, address, stack, screenshots):
        self.screenshots = screenshots
        super().__init__(address.split("?")[0], stack, WIDTH, HEIGHT, ["--disable-gpu"])


class Page:
    """It has a window of its own, so that no other tab hides it."""

    def __init__(self, browser, address):
        self.browser, self.address, self.session = browser, address, {}
        self.target = self.call("Target.createTarget", url="about:blank", newWindow=True)
        self.session = self.call("Target.attachToTarget", **self.target, flatten=True)
        self.call("Runtime.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(WIDTH)
        self.call("Page.navigate", url=address)
        self.expect("#mode")

    def close(self):
        self.session = {}
        self.call("Target.closeTarget", **self.target)

    def call(self, method, **params):
        self.browser.session = self.session
        return self.browser.call(method, **params)

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)["result"].get("value")

    def resize(self, width, height=HEIGHT):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def photograph(self, name):
        (self.browser.screenshots / f"{name}.png").write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def fail(self, message):
        self.photograph("failed")
        sys.exit(f"{message}\n{self.browser.log()}")

    def check(self, found, expected):
        if found != expected:
            self.fail(f"expected {expected!r}, and found {found!r}")

    def wait(self, what, read, holds=bool):
        """What `read` gives, once that is the given value or passes the given test."""
        test = holds if callable(holds) else lambda value: value == holds
        deadline = time.monotonic() + PATIENCE
        while not ((value := read()) is not None and test(value)):
            if time.monotonic() > deadline:
                self.fail(f"the page never showed {what}; it had {value!r}")
            time.sleep(0.04)
        return value

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(it => it.value || it.textContent)")

    def expect(self, selector, holds=bool):
        """The text of the first element that matches."""
        return self.wait(f"the right text in {selector}", lambda: next(iter(self.texts(selector) or []), None), holds)

    def expect_part(self, selector, part):
        return self.expect(selector, lambda text: part in text)

    def expect_all(self, selector, holds):
        return self.wait(f"the right texts in {selector}", lambda: self.texts(selector), holds)

    def shows_tick(self, tick):
        self.expect(f'#details[data-tick="{tick}"]')

    def tick(self):
        return int(self.expect("#tick"))

    def lets_pass(self, ticks):
        """Waits while the game runs so many more ticks."""
        until = self.tick() + ticks
        self.expect("#tick", lambda text: int(text) >= until)

    def box(self, selector):
        find = f"document.querySelector({json.dumps(selector)})?.getBoundingClientRect().toJSON()"
        return self.wait(selector, lambda: self.evaluate(find), lambda box: box["width"] > 0)

    def place(self, selector, share=0.5):
        """A point in an element, which is first scrolled to."""
        self.box(selector)
        if not selector.startswith(".row"):
            self.evaluate(f"document.querySelector({json.dumps(selector)})?.scrollIntoView({{block: 'nearest'}})")
        box = self.box(selector)
        return {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}

    def mouse(self, kind, at, **more):
        self.call("Input.dispatchMouseEvent", type=kind, **at, **more)

    def point(self, selector):
        self.mouse("mouseMoved", at := self.place(selector))
        return at

    def click_at(self, at):
        for kind in "mousePressed", "mouseReleased":
            self.mouse(kind, at, button="left", clickCount=1)

    def click(self, selector):
        self.click_at(self.point(selector))

    def drag(self, start, end):
        self.mouse("mousePressed", start, button="left", clickCount=1)
        self.mouse("mouseMoved", end, button="left", buttons=1)
        self.mouse("mouseReleased", end, button="left", clickCount=1)

    def press(self, key, text="", modifiers=0):
        code = {"windowsVirtualKeyCode": KEY_CODES[key]} if key in KEY_CODES else {}
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, modifiers=modifiers, **code)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, modifiers=modifiers, **code)

    def type(self, text):
        for letter in text:
            self.press(letter, letter)

    def fill(self, selector, text):
        """Clicks a box, selects all that it holds, and types over that one key at a time."""
        self.click(f"{selector}:enabled")
        self.press("a", modifiers=CONTROL)
        self.press("Backspace")
        self.type(text)

    def enter(self, selector, text):
        self.fill(selector, text)
        self.press("Enter", "\r")

    def search(self, text):
        """The number of matches."""
        self.fill("#search", text)
        self.press("Escape")
        self.box('#list[aria-busy="false"]')
        return number(self.expect("#matches"))

    def open(self, search, title):
        self.enter("#search", search)
        self.press("Escape")
        self.expect("#selected-title", title)
        return self.expect("#selected-label")

    def plot(self, field):
        self.click(field)
        self.expect(f"{field}.on")
        self.expect('#field-past:not([hidden]) #writers[aria-busy="false"]')

    def go_to(self, tick):
        self.enter("#tick", str(tick))
        self.shows_tick(tick)

    def set_running(self, is_running):
        wanted = "live" if is_running else "paused"
        if self.expect("#mode", ["live", "paused"].__contains__) != wanted:
            self.press(" ", " ")
        self.expect("#mode", wanted)
        self.wait("that the game has heard", lambda: self.evaluate("clock.actionsBegun === clock.actionsEnded"))
