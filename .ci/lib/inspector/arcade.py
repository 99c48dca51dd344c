"""Scenes in the arcade game. Its arguments are the number of motes, and a tick to pause at."""

import signal
import socket
from urllib.parse import urlsplit

from page import SHIFT, Page, leaf
from playtest import PATIENCE

SPEED, THRUSTING = leaf("Velocity", "0.x"), leaf("Ship", "thrusting")


def finds_who_changed_the_ships_velocity(page, _):
    page.check(page.search("ship"), 1)
    page.click(".row")
    page.expect("#selected-title", "Ship")
    page.expect(".preview", "2.5 of 2.5 s, finished")
    present = page.expect(SPEED)

    page.drag(page.place("#timeline", 0.9), page.place("#timeline", 0.6))
    tick = int(page.expect("#tick", lambda text: 550 < int(text) < 650))
    page.shows_tick(tick)
    earlier = page.expect(SPEED, present.__ne__)
    page.plot(SPEED)
    page.expect(".write span", str(tick))
    page.expect(".write .after", earlier)
    page.expect("#writers b", "fly")
    before = page.expect(".write .before")
    page.press("ArrowLeft")
    page.shows_tick(tick - 1)
    page.expect(SPEED, before)
    page.expect(".event.spawned .what", "spawned by a command of launch")

    page.click('[data-panel="schedule"]')
    page.expect('.system.writer[data-system="fly"]')
    page.point('[data-system="fire"]')
    page.expect_part("#system-note", "takes Commands")
    page.photograph("schedule")


def lists_the_write_of_exactly_ten_seconds_ago_and_says_how_many_it_leaves_out(page, _):
    page.open("ship", "Ship")
    page.plot(SPEED)
    page.expect_all(".write", lambda writes: len(writes) == 60)
    total = sum(int(times.strip(" ×")) for times in page.texts("#writers .faint"))
    page.expect_part("#writes .hint", f"{total - 60} earlier")
    page.click("#writes .hint button")
    page.expect_all(".write", lambda writes: len(writes) == 120)
    page.go_to(400)
    page.expect(".write.on span", "400")


def edits_no_field_while_the_past_is_shown(page, _):
    page.open("ship", "Ship")
    page.plot(SPEED)
    present = page.expect(SPEED)
    page.open("rock", "Rock")
    page.go_to(990)
    page.expect_part("#edit-note", "the past cannot be edited")
    page.click("#new-value:disabled")
    page.type("123")
    page.press("Enter", "\r")
    page.click("#set:disabled")
    page.press("End")
    page.open("ship", "Ship")
    page.shows_tick("present")
    page.check(page.expect(SPEED), present)


def returns_to_the_same_view_after_back_and_after_a_reload(page, _):
    ship = page.open("ship", "Ship")
    page.go_to(700)
    page.plot(SPEED)

    def is_as_it_was():
        page.shows_tick(700)
        page.expect("#selected-label", ship)
        page.expect("#search", "ship")
        page.expect("#field-title", f"Velocity.0.x of {ship}")
        page.expect(".write.on span", "700")

    page.click(".links .link")
    page.expect("#selected-title", "Ring")
    page.go_to(800)
    page.search("rock")
    page.call("Page.navigateToHistoryEntry", entryId=page.call("Page.getNavigationHistory")["entries"][-2]["id"])
    is_as_it_was()
    page.evaluate("window.isOld = true")
    page.call("Page.reload")
    page.wait("a new page", lambda: page.evaluate("!window.isOld"))
    is_as_it_was()


def fits_every_panel_into_a_narrow_window(page, _):
    page.open("ship", "Ship")
    page.go_to(542)
    page.plot(SPEED)
    page.search("hull")
    page.click("#fit")
    page.expect(".event.spawned")
    page.wait("the trail", lambda: page.evaluate("Number(mapCanvas.dataset.trail)"), 301)
    for width in 1440, 1024, 700, 400:
        page.resize(width)
        page.click("#fit")
        page.evaluate("scrollTo(0, 0)")
        page.photograph(f"width-{width}")
        page.check(page.evaluate("document.documentElement.scrollWidth <= innerWidth"), True)
        for control in "#rewind", "#first", '[data-tab="types"]', "#fit", SPEED, leaf("LocalTransform", "rotation.w"), '[data-seconds="30"]', ".write", ".event":
            at = page.place(control)
            page.check((control, page.evaluate(f"document.elementFromPoint({at['x']}, {at['y']})?.closest({control!r}) != null")), (control, True))


def goes_to_the_tick_at_which_a_search_was_first_true(page, _):
    page.fill("#search", "sh")
    page.expect_all("#completions div", lambda options: options[:2] == ["Ship", "Shot"])
    page.press("Tab")
    page.type(".thr")
    page.expect_all("#completions div", ["thrusting"])
    page.press("Tab")
    page.type("=t")
    page.expect_all("#completions div", ["true"])
    page.click("#completions div")
    page.expect("#search", "Ship.thrusting=true")
    page.click("#first")
    # The script first holds the key in tick 30.
    page.shows_tick(30)
    page.expect(THRUSTING, "true")
    page.expect(".row .searched", "Ship.thrusting true")


def carries_out_quick_keys_in_their_order(page, _):
    rock = page.open("rock", "Rock")
    page.open("ship", "Ship")
    page.press("/")
    page.type(rock)
    page.press("Enter", "\r")
    page.expect("#selected-label", rock)
    page.press("Escape")

    page.fill("#tick", "5")
    page.press("Escape")
    page.expect("#tick", "1000")
    page.press("ArrowRight", modifiers=SHIFT)
    page.expect("#tick", "1060")
    page.shows_tick("present")

    page.type("  ")
    page.wait("that the game has heard both", lambda: page.evaluate("clock.actionsEnded"), 3)
    page.check(page.evaluate("ask('status', {since: 0}).then(status => status.paused)"), True)
    page.expect("#mode", "paused")


def keeps_a_games_strings_as_text_however_long(page, _):
    name = leaf("Pilot", "name")
    page.open("pilot", "Pilot")
    page.plot(name)
    page.expect("#new-value", "Autopilot")
    page.enter("#new-value", "é" * 121 + "!")
    page.expect(name, lambda text: text.endswith('…"'))
    page.expect("#new-value:enabled", "é" * 121 + "!")

    markup = "</script><img src=x onerror=console.log(1)>&amp;"
    page.enter("#new-value", markup)
    page.expect(name, f'"{markup}"')
    page.click("#step")
    page.expect(".row .summary", f'{{ name: "{markup}" }}')
    page.expect(".write .after", f'"{markup}"')
    page.check(page.texts("img"), [])


def steps_after_its_connections_have_been_idle(page, _):
    tick = page.tick()
    page.call("Debugger.enable")
    page.call("Debugger.pause")
    with socket.create_connection(("127.0.0.1", urlsplit(page.address).port), PATIENCE) as idle:
        page.check(idle.recv(100), b"")
    page.call("Debugger.disable")
    page.click("#step")
    page.expect("#tick", str(tick + 1))
    page.check(page.texts("#banner"), [""])


def lets_two_tabs_each_search_and_plot(page, _):
    other = Page(page.browser, page.address)
    page.set_running(True)
    page.open("ship", "Ship")
    other.open("pilot", "Pilot")
    page.fill("#search", "mote.glow>=0")
    other.fill("#search", "mote.glow<0 or pilot")
    page.click(SPEED)
    other.click(leaf("Pilot", "name"))
    for _ in range(3):
        page.expect("#matches", lambda text: text.startswith("900 of"))
        other.expect("#matches", lambda text: text.startswith("1 of"))
        page.expect('#writers[aria-busy="false"] b', "fly")
        other.expect('#field-past:not([hidden]) #writers[aria-busy="false"]')
        page.check(other.texts("#field-title")[0].split()[0], "Pilot.name")
        page.lets_pass(10)
    page.expect_part("#cost", "open pages add")
    other.close()


def says_when_the_game_is_suspended_or_has_ended_and_keeps_its_values(page, game):
    page.open("pilot", "Pilot")
    page.plot(leaf("Pilot", "name"))
    page.set_running(True)
    game.send_signal(signal.SIGSTOP)
    try:
        page.expect("#mode", "no answer")
        page.expect_part("#banner", "suspended")
    finally:
        game.send_signal(signal.SIGCONT)
    page.expect("#mode", "live")
    game.terminate()
    page.expect("#mode", "ended")
    # Each panel asks again after a key, and gets no answer.
    page.press("End")
    page.expect_part("#banner", "has ended")
    page.wait("every panel's last request", lambda: page.evaluate("ask('types').catch(() => true)"))
    page.check(page.texts(".row b, #selected-title, .card .name")[:3], ["Pilot", "Pilot", "Pilot"])
    page.box("#plot")


def forgets_an_edit_that_was_rewound_away(page, _):
    page.open("ship", "Ship")
    page.plot(THRUSTING)
    page.press("ArrowRight")
    page.expect("#tick", "411")
    page.expect("#new-value", "false")
    page.enter("#new-value", "<img src=x>")
    page.expect_part("#edit-note", "`<img src=x>` is not `true` or `false`")
    page.enter("#new-value", "true")
    page.expect(THRUSTING, "true")
    for _ in range(3):
        page.press("ArrowRight")
    page.expect("#tick", "414")
    page.expect_all(".write", lambda writes: writes[:2] == ["412flytrue→false", "412(host)false→true"])
    page.go_to(410)
    page.click("#rewind")
    page.shows_tick("present")
    page.set_running(True)
    # The script next holds the key in tick 480.
    page.expect_all(".write", lambda writes: "480flyfalse→true" in writes)
    page.check("(host)" in page.texts("#writers b"), False)


def tells_what_removed_an_entity_that_dies_while_it_is_selected(page, _):
    page.set_running(False)
    rock = page.open("rock", "Rock")
    page.expect(".event.spawned")
    page.set_running(True)
    tick = int(page.expect(".event.despawned .when"))
    # A rock is shot, or else it goes with its game.
    page.expect("#details .hint", lambda text: any(text.startswith(f"Despawned in tick {tick} by {end}.") for end in ("a command of crumble", "(state change)")))
    page.check(page.texts("#selected-title, #selected-label"), ["Rock", rock])
    page.photograph("despawned")
    page.click("#details .hint button")
    page.shows_tick(tick - 1)
    page.expect(leaf("Hull", "0"))


def still_has_a_ship_after_a_minute(page, _):
    page.check(page.search("ship"), 1)


GAMES = [
    ([900, 1000], [
        finds_who_changed_the_ships_velocity,
        lists_the_write_of_exactly_ten_seconds_ago_and_says_how_many_it_leaves_out,
        edits_no_field_while_the_past_is_shown,
        returns_to_the_same_view_after_back_and_after_a_reload,
        fits_every_panel_into_a_narrow_window,
        goes_to_the_tick_at_which_a_search_was_first_true,
        carries_out_quick_keys_in_their_order,
        keeps_a_games_strings_as_text_however_long,
        steps_after_its_connections_have_been_idle,
        lets_two_tabs_each_search_and_plot,
        says_when_the_game_is_suspended_or_has_ended_and_keeps_its_values,
    ]),
    ([900, 410], [forgets_an_edit_that_was_rewound_away, tells_what_removed_an_entity_that_dies_while_it_is_selected]),
    ([0, 3600], [still_has_a_ship_after_a_minute]),
]
