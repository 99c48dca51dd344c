"""Plays the strategy game by mouse and keys: alone, from its recording, and over the network.

    play_rts.py BINARY SCREENSHOTS

It reads what is drawn from the screen, and what has happened from the game's inspector. Each check waits
for its result, never for a length of time, so a slow machine only takes longer.
"""

import contextlib
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playtest import PATIENCE, output, running

WIDTH, HEIGHT = 1280, 720
BLUE, YELLOW, RED, RING = map(bytes.fromhex, ["3b82f0", "f2b632", "e5483d", "c8ffe1"])
# The rows of pixels between the bars at the top and at the bottom.
FIELD = range(50, 530)

# Player 0's camera starts above this tile, with this many pixels to a tile.
CAMP, ZOOM = (169.96, 178.66), 24
# Pixels of that first view. The last is the middle of the minimap.
MEADOW, WOOD, MAP_CENTRE = (130, 130), (200, 410), (94, 626)


class Game:
    """One process of the game, on an X server of its own."""

    def __init__(self, stack, binary, folder, screenshots, *arguments):
        server = stack.enter_context(running(
            "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{WIDTH}x{HEIGHT}x24",
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        self.env = {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}"}
        self.screenshots = screenshots
        log = stack.enter_context(tempfile.NamedTemporaryFile())
        self.log = Path(log.name).read_text
        self.process = stack.enter_context(running(binary, *arguments, cwd=folder, env=self.env, stderr=log))

    def wait(self, what, holds):
        deadline = time.monotonic() + PATIENCE
        while not (result := holds()):
            if self.process.poll() is not None:
                sys.exit(f"the game stopped before this: {what}\n{self.log()}")
            if time.monotonic() > deadline:
                sys.exit(f"never saw: {what}; the last picture is {self.photograph('failed')}\n{self.log()}")
            time.sleep(0.05)
        return result

    def expect(self, what, holds):
        result = self.wait(what, holds)
        print(f"ok  {what}", flush=True)
        return result

    def said(self, pattern):
        return re.search(pattern, self.log())

    def do(self, *words):
        output("xdotool", *map(str, words), env=self.env)

    def click(self, pixel, button=1):
        self.do("mousemove", *pixel, "click", button)
        self.settle()

    def press(self, key):
        self.do("key", key)
        self.settle()

    def drag(self, start, end):
        for step in ("mousemove", *start, "mousedown", 1), ("mousemove", *end, "mouseup", 1):
            self.do(*step)
            self.settle()

    def settle(self):
        """Waits until a whole frame has begun and ended, so that the game has seen the input so far."""
        frames = self.status()["frame_count"]
        self.wait("the next frames", lambda: self.status()["frame_count"] >= frames + 2)

    def field(self):
        screen = output("import", "-silent", "-window", "root", "-depth", "8", "rgb:-", env=self.env)
        return screen[3 * WIDTH * FIELD.start:3 * WIDTH * FIELD.stop]

    def drawn(self, colour):
        """How many pixels of the field have about this colour."""
        near = (re.escape(bytes(range(max(part - 6, 0), min(part + 7, 256)))) for part in colour)
        return len(re.findall(b"[%s][%s][%s]" % tuple(near), self.field()))

    def photograph(self, name):
        path = self.screenshots / f"{name}.png"
        output("import", "-silent", "-window", "root", path, env=self.env)
        return path

    def ask(self, kind, **fields):
        port, token = self.wait("the inspector", lambda: self.said(r"inspect at \S+:(\d+)/\S*?(\w+)\n")).groups()

        def attempt():
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", int(port), timeout=PATIENCE)) as link:
                link.request("POST", "/api", json.dumps({"ask": kind, **fields}), {"Authorization": f"Bearer {token}"})
                response = link.getresponse()
                body = response.read()
            # The request was dropped, since the game was starting or busy.
            if response.status == http.HTTPStatus.SERVICE_UNAVAILABLE:
                return None
            return [json.loads(body)] if response.status == http.HTTPStatus.OK else sys.exit(f"{kind}: {body}")

        return self.wait(f"an answer to {kind}", attempt)[0]

    def status(self):
        return self.ask("status", since=2**53)

    def count(self, search):
        """How many entities the inspector finds."""
        def attempt():
            answer = self.ask("entities", search=search, offset=0, limit=0)
            return answer.get("is_complete") and answer

        return self.wait(f"the end of the search for {search}", attempt)["total"]

    def wood(self):
        players = next(row for row in self.ask("singletons")["rows"] if row["name"] == "Players")
        return int(re.search(r"wood: (\d+)", players["summary"])[1])


def inside(start, end):
    """The search for what a box between two pixels of the first view selects. It reaches 0.4 tiles further."""
    terms = []
    for axis, centre, side, least, most in zip("xy", CAMP, (WIDTH, HEIGHT), start, end):
        terms.append(f"transform2d.position.{axis}>{centre + (least - side / 2) / ZOOM - 0.4}")
        terms.append(f"transform2d.position.{axis}<{centre + (most - side / 2) / ZOOM + 0.4}")
    return " ".join(terms)


def play_alone(game):
    ours = "owner.0=0"
    game.settle()
    game.press("p")
    game.expect("P pauses", lambda: game.status()["paused"])
    game.expect("50,000 trees and rocks", lambda: game.count("deposit") == 50_000)
    game.expect("2,000 units", lambda: game.count("legs") >= 2_000 and game.count(f"legs {ours}") == 500)
    game.expect("the army is drawn, with nothing selected", lambda: game.drawn(BLUE) > 5_000 and game.drawn(RING) < 20)
    game.photograph("start")

    box = (500, 200), (700, 330)
    boxed = game.count(f"legs {ours} {inside(*box)}")
    game.drag(*box)
    game.expect(f"a drag selects the {boxed} units in its box", lambda: (
        20 < boxed == game.count("selected") == game.count(f"selected {inside(*box)}")))
    game.expect("rings are drawn under them", lambda: game.drawn(RING) > 200)
    game.press("q")
    game.expect("Q selects the workers", lambda: game.count("selected") == game.count("selected worker") == 100)

    wood = game.wood()
    game.press("1")
    game.press("t")
    game.click(WOOD)
    game.expect("a tower cannot stand in a wood", lambda: game.said("There is no room"))
    game.click(MEADOW)
    game.ask("step", ticks=1)
    game.expect("T and a click lay out a tower", lambda: game.count(f"site {ours} {inside(MEADOW, MEADOW)}") == 1)
    # A few loads of 5 may have come in with that tick.
    game.expect("a worker and a tower cost 80 wood", lambda: 60 < wood - game.wood() <= 80)
    game.press("p")
    game.expect("1 trains a worker", lambda: game.count(f"worker {ours}") == 101)
    game.expect("the workers finish the tower", lambda: game.count(f"weapon -legs -site {ours}") == 3)

    game.expect("they are then idle", lambda: game.count('selected "idle"') == 100)
    wood = game.wood()
    game.click(WOOD, button=3)
    game.expect("a right click on a tree sends them to it", lambda: game.count('selected "gather"') == 100)

    game.press("e")
    game.expect("E selects the army", lambda: game.count("selected weapon") > 300 and not game.count("selected worker"))
    game.click(MAP_CENTRE, button=3)
    game.expect("a right click on the minimap sends it off", lambda: game.count('selected "march"') > 300)
    game.expect("the workers bring wood", lambda: game.wood() > wood)
    game.click(MAP_CENTRE)
    game.expect("a click on the minimap shows the enemies", lambda: game.drawn(RED) > 300 and game.drawn(YELLOW) > 300)
    game.expect("the army fights", lambda: game.count("selected attacks") > 50)
    game.expect("its units burn and freeze", lambda: game.count("selected burning") and game.count("selected chilled"))
    game.expect("some of them fall", lambda: game.count(f"weapon legs {ours}") < 400)
    game.photograph("battle")

    game.press("p")
    game.press("F5")
    tick = int(game.expect("F5 saves", lambda: game.said(r"Saved tick (\d+)"))[1])
    units = game.count("legs")
    game.press("p")
    game.expect("the battle goes on", lambda: game.count("legs") < units - 3)
    game.press("p")
    game.press("F9")
    game.expect("F9 brings the fallen back", lambda: game.status()["tick"] == tick and game.count("legs") == units)
    game.ask("step", ticks=1)
    return tick


def watch_replay(game, last_tick):
    game.expect("the replay is drawn", lambda: game.drawn(BLUE) > 300)
    first = game.field()
    game.expect("it moves", lambda: game.field() != first)

    def skips_to_the_end():
        game.do("key", "period")
        return game.said(f"Went to tick {last_tick} of {last_tick}")

    game.expect("it can be skipped to its end, which follows the load", skips_to_the_end)


def play_online(start):
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as other:
        for free in one, other:
            free.bind(("127.0.0.1", 0))
        addresses = ["%s:%d" % free.getsockname() for free in (one, other)]
    blue, yellow = (start("--play", player, *addresses, "--inspect") for player in "01")
    blue.expect("two windows start a match", lambda: blue.said("The match is on") and yellow.said("The match is on"))
    yellow.press("1")
    blue.expect("one player's order reaches the other", lambda: blue.count("worker owner.0=1") == 101)
    watcher = start("--watch", *addresses, "--inspect")
    watcher.expect("a late spectator sees its result", lambda: watcher.count("worker owner.0=1") == 101)
    watcher.photograph("spectator")
    if any(game.said("no longer agree") for game in (blue, yellow, watcher)):
        sys.exit("the machines had a desync")


def main(binary, screenshots):
    screenshots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        def start(*arguments):
            return Game(stack, binary, folder, screenshots, *arguments)

        tick = play_alone(start("--record", "match.twr", "--inspect"))
        stack.close()
        loaded = start("--load", "timberline.sav", "--inspect")
        loaded.expect("another process goes on from the save", lambda: (
            loaded.status()["recorded"][0] == tick and loaded.count("weapon -legs -site owner.0=0") == 3))
        stack.close()
        watch_replay(start("--replay", "match.twr"), tick + 1)
        stack.close()
        play_online(start)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
