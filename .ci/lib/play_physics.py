"""Plays the physics game by keys: alone, from its recording, and in two windows through the server.

    play_physics.py GAME SERVER SCREENSHOTS

Keys are held until a drone is against something, and each check waits for that picture. So a slow machine only
takes longer.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playtest import PATIENCE, Picture, Window, running

CODE = "K7QX-29MB"
# A match does not wait for a slow machine, and unoptimised ticks are slow. This halves their number in a second.
SLOW_MOTION = "--speed", "0.5"
WEST, EAST, ROPE, CRATE = map(bytes.fromhex, ["2ee6d6", "ff4f8b", "ffffff", "e8b062"])


def region(left, right, bottom, top):
    """The pixels of a part of the harbour, which is given in metres."""
    return tuple(round(pixel) for pixel in (480 + 40 * left, 540 - 40 * top, 480 + 40 * right, 540 - 40 * bottom))


ON_WEST_PIER, ABOVE_WEST_PIER = region(-10.2, -6.8, 1.7, 3.4), region(-9, -8, 4.5, 5.5)
WEST_CORNER, EAST_CORNER = region(-12, -10.8, 11.2, 12), region(10.8, 12, 11.2, 12)
UNDER_WEST_CORNER = region(-12, -10.8, 9, 11.2)
OVER_BARGE = region(-6, 6, 2, 10)


class Game(Window):
    def __init__(self, binary, stack, folder, screenshots, *arguments):
        super().__init__(binary, stack, *arguments, folder=folder)
        self.screenshots, self.held = screenshots, ()

    def hold(self, *keys):
        """Holds these keys, in this order, and no others."""
        for key in set(self.held) - set(keys):
            self.key(key, False)
        for key in keys:
            if key not in self.held:
                self.key(key, True)
        self.held = keys

    def tap(self, key):
        self.key(key, True)
        self.key(key, False)

    def expect(self, name, holds):
        deadline, path = time.monotonic() + PATIENCE, self.screenshots / f"{name.replace(' ', '-')}.png"
        while not (held := holds(picture := Picture(self.pixels()))) and time.monotonic() < deadline:
            time.sleep(0.1)
        picture.save(path)
        if not held:
            sys.exit(f"never saw: {name}; the last picture is {path}\n{self.log()}")
        print(f"ok  {name}", flush=True)

    def quit(self):
        """The keys stay held, so that a recording ends on the picture that was last seen."""
        self.tap("Escape")
        if self.game.wait(PATIENCE) != 0:
            sys.exit(f"Escape did not end the game cleanly:\n{self.log()}")


def is_ready(p):
    return p.shows(WEST, ABOVE_WEST_PIER) and p.shows(CRATE, ON_WEST_PIER)


def is_loaded_in_corner(p):
    return p.shows(WEST, WEST_CORNER) and p.shows(ROPE, UNDER_WEST_CORNER) and p.shows(CRATE, UNDER_WEST_CORNER)


def is_empty_in_corner(p):
    return p.shows(WEST, WEST_CORNER) and not (p.shows(ROPE, UNDER_WEST_CORNER) or p.shows(CRATE, UNDER_WEST_CORNER))


def play_alone(game, folder):
    game.expect("a drone waits above a crate", is_ready)
    game.hold(" ", "Down")
    game.expect("Down lowers it onto the crate", lambda p: p.shows(WEST, ON_WEST_PIER))
    game.hold(" ", "Up", "Left")
    game.expect("it carries the crate away on a rope", is_loaded_in_corner)
    game.tap("F5")
    game.expect("F5 saves", lambda _: (folder / "skyhook.sav").exists())
    game.hold("Up", "Left")
    game.expect("the crate falls when Space is released", is_empty_in_corner)
    game.hold(" ", "Up", "Left")
    game.tap("F9")
    game.expect("F9 hangs it on the rope again", is_loaded_in_corner)


def play_online(start, address):
    west = start("open", address, CODE, *SLOW_MOTION)
    west.expect("the computer plays in a new room", lambda p: is_ready(p) and p.shows(EAST, OVER_BARGE))
    west.hold(" ", "Down")
    west.expect("the first player has the west drone", lambda p: p.shows(WEST, ON_WEST_PIER))
    west.hold(" ", "Up", "Left")
    west.expect("they lift the crate", is_loaded_in_corner)

    east = start("enter", address, CODE, *SLOW_MOTION)
    east.expect("a latecomer sees it on the rope", is_loaded_in_corner)
    east.hold("Up", "Right")
    west.expect("the keys of the latecomer reach the first player", lambda p: p.shows(EAST, EAST_CORNER))
    west.hold("Up", "Left")
    east.expect("those of the first player reach the latecomer", is_empty_in_corner)
    east.quit()
    west.expect("the computer takes over from a player who leaves", lambda p: p.shows(EAST, OVER_BARGE))
    west.quit()


def main(binary, server, screenshots):
    screenshots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        def start(*arguments):
            return Game(binary, stack, folder, screenshots, *arguments)

        game = start("record", "match.twr")
        play_alone(game, Path(folder))
        game.quit()
        start("replay", "match.twr").expect("the replay gets the crate there too", is_loaded_in_corner)
        stack.close()

        listening = stack.enter_context(running(
            server, "--listen", "127.0.0.1:0", "--drain-seconds", "0", cwd=folder, stdout=subprocess.PIPE, text=True))
        play_online(start, listening.stdout.readline().strip())


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
