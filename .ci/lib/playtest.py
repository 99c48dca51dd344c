"""Plays the arcade game with key presses, and checks the pixels that it draws.

    playtest.py window BINARY SCREENSHOTS
    playtest.py browser SITE SCREENSHOTS

Each check waits for a picture, never for a length of time, so a slow machine only takes longer.
"""

import base64
import contextlib
import functools
import http.server
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

WIDTH, HEIGHT = 960, 600
PATIENCE = 60
SOURCES = Path(__file__).parents[2] / "examples/arcade/src"

CYAN, AMBER, LIME, PINK, WHITE = map(bytes.fromhex, ["50f0ff", "ffb450", "96ff64", "ff50b4", "ffffff"])

# Left, top, right, bottom.
TITLE, MIDDLE, FIELD = (200, 160, 760, 250), (400, 220, 560, 380), (0, 90, 960, 530)
SCORE, LIVES = (20, 20, 170, 56), (840, 15, 950, 60)
DIALS = {"1": (0, 545, 320, 572), "3": (380, 545, 580, 572), "i": (640, 545, 960, 572)}


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=PATIENCE, **options).stdout


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Window:
    """The native game on an X server of its own."""

    def __init__(self, binary, stack, *arguments, folder=None):
        # Without -noreset it refuses connections for a moment whenever its last client has left.
        server = stack.enter_context(running(
            "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", f"{WIDTH}x{HEIGHT}x24",
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        self.env = {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}"}
        self.log_file = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "log"
        self.game = stack.enter_context(running(
            binary, *arguments, cwd=folder, env=self.env, stderr=stack.enter_context(self.log_file.open("w"))))

    def key(self, name, down):
        name = {"Enter": "Return", " ": "space"}.get(name, name.removeprefix("Arrow"))
        output("xdotool", "keydown" if down else "keyup", name, env=self.env)

    def pixels(self):
        if self.game.poll() is not None:
            sys.exit(f"the game has stopped:\n{self.log()}")
        return output("import", "-silent", "-window", "root", "-depth", "8", "rgb:-", env=self.env)

    def log(self):
        return self.log_file.read_text()


class Chromium:
    """One page in headless Chromium, driven over its DevTools pipe."""

    def __init__(self, url, stack, width, height, graphics):
        profile = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        self.chromium = stack.enter_context(running(
            "sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh",
            "--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}",
            *graphics, "--no-first-run", "--disable-quic",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server",
            *["--no-sandbox"] * (os.geteuid() == 0), stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.unread, self.calls, self.console, self.session = b"", 0, [], {}
        page = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **page, flatten=True)
        self.call("Runtime.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Page.navigate", url=url)
        # A page cannot be photographed while it is replacing another.
        while self.call("Runtime.evaluate", expression="location.protocol")["result"]["value"] != "http:":
            time.sleep(0.1)

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.chromium.stdin.write(json.dumps(request).encode() + b"\0")
        self.chromium.stdin.flush()
        while (message := self.receive()).get("id") != self.calls:
            if message.get("method") == "Runtime.consoleAPICalled":
                self.console += [str(argument.get("value")) for argument in message["params"]["args"]]
            elif message.get("method") == "Runtime.exceptionThrown":
                self.console.append(json.dumps(message["params"]["exceptionDetails"]))
        return message["result"] if "result" in message else sys.exit(f"{method}: {message['error']}")

    def receive(self):
        while b"\0" not in self.unread:
            self.unread += self.chromium.stdout.read1() or sys.exit("Chromium has stopped")
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def log(self):
        return "\n".join(self.console)


class Browser(Chromium):
    """The wasm game in a page."""

    class Files(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    def __init__(self, site, stack):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(self.Files, directory=site))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        software_webgl = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        super().__init__(f"http://127.0.0.1:{server.server_port}/", stack, WIDTH, HEIGHT, software_webgl)

    def key(self, name, down):
        code = {" ": "Space", "p": "KeyP", "i": "KeyI"}.get(name, f"Digit{name}" if name.isdigit() else name)
        self.call("Input.dispatchKeyEvent", type="keyDown" if down else "keyUp", key=name, code=code)

    def pixels(self):
        png = base64.b64decode(self.call("Page.captureScreenshot", optimizeForSpeed=True)["data"])
        return output("convert", "png:-", "-depth", "8", "rgb:-", input=png)


class Picture(bytes):
    def where(self, colour, region):
        """The offsets of the pixels in a region that have exactly this colour."""
        left, top, right, bottom = region
        rows = [(3 * (y * WIDTH + left), 3 * (y * WIDTH + right)) for y in range(top, bottom)]
        pattern = re.compile(re.escape(colour))
        return {found.start() for row in rows for found in pattern.finditer(self, *row)}

    def shows(self, colour, region, least=10):
        return len(self.where(colour, region)) >= least

    def keeps(self, earlier, region):
        """Whether the white writing of an earlier picture is still lit, whatever is behind it now."""
        return all(min(self[at:at + 3]) > 200 for at in earlier.where(WHITE, region))

    def save(self, path):
        output("convert", "-size", f"{WIDTH}x{HEIGHT}", "-depth", "8", "rgb:-", path, input=self)


def play(game, screenshots):
    def tap(key):
        game.key(key, True)
        game.key(key, False)

    def expect(name, holds):
        deadline, path = time.monotonic() + PATIENCE, screenshots / f"{name.replace(' ', '-')}.png"
        while not (held := holds(picture := Picture(game.pixels()))) and time.monotonic() < deadline:
            pass
        picture.save(path)
        if not held:
            sys.exit(f"never saw: {name}; the last picture is {path}\n{game.log()}")
        print(f"ok  {name}", flush=True)
        return picture

    def is_menu(p):
        return p.shows(PINK, TITLE, 2000) and not p.shows(CYAN, LIVES)

    def is_new_game(p):
        hud = p.shows(CYAN, LIVES) and p.shows(WHITE, SCORE, 300) and not p.shows(PINK, TITLE)
        return hud and p.shows(CYAN, MIDDLE) and p.shows(LIME, MIDDLE)

    menu = expect("the menu", is_menu)
    expect("the menu moves", lambda p: is_menu(p) and p != menu)
    check_systems(game.log())

    tap("Enter")
    new_game = expect("a new game", is_new_game)
    flying = ["ArrowUp", "ArrowLeft", " "]
    for key in flying:
        game.key(key, True)
    expect("shots among rocks", lambda p: p.shows(WHITE, FIELD) and p.shows(AMBER, FIELD, 50))
    expect("a score", lambda p: p.shows(WHITE, SCORE, 300) and not p.keeps(new_game, SCORE))
    for key in flying:
        game.key(key, False)

    tap("p")
    paused = expect("the pause", lambda p: p.shows(WHITE, TITLE, 2000))
    for _ in range(5):
        time.sleep(0.2)
        if game.pixels() != paused:
            sys.exit("the picture moved during the pause")
    print("ok  the pause holds still")
    tap("p")
    resumed = expect("the game resumes", lambda p: not p.shows(WHITE, TITLE, 2000))
    expect("the game moves", lambda p: p != resumed)

    tap("Enter")
    last = expect("a restart", lambda p: is_new_game(p) and p.keeps(new_game, SCORE))
    for key, dial in DIALS.items():
        tap(key)
        last = expect(f"key {key} turns its dial", lambda p: p.shows(WHITE, dial) and not p.keeps(last, dial))
    tap("Escape")
    expect("the menu again", is_menu)


def check_systems(log):
    """The game prints its schedule, which must hold every system that its source declares."""
    source = "".join(path.read_text() for path in SOURCES.glob("*.rs"))
    declared = re.findall(r"^#\[system\b.*?^fn (\w+)", source, re.MULTILINE | re.DOTALL)
    lost = [name for name in declared if not re.search(rf"^ +{name} \(", log, re.MULTILINE)]
    if lost or not declared:
        sys.exit(f"these systems are not in the schedule: {lost}\n{log}")
    print(f"ok  all {len(declared)} systems are present")


if __name__ == "__main__":
    kind, subject, folder = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as cleanup:
        play({"window": Window, "browser": Browser}[kind](subject, cleanup), Path(folder))
