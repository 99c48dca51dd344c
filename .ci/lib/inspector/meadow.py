"""Scenes in `tests/programs/meadow.rs`, where 100,000 entities stand still while others come and go."""

import tempfile
from pathlib import Path

from page import leaf


def opens_the_row_that_was_read_near_the_end_of_a_changing_list(page, _):
    page.expect("#matches", lambda text: text.startswith("100,0"))
    page.mouse("mouseWheel", page.point("#list"), deltaX=0, deltaY=1e7)
    page.expect_all(".row .summary", lambda rows: "{ column: 399, row: 249 }" in rows)
    page.mouse("mouseWheel", page.point("#list"), deltaX=0, deltaY=-44 * 40)
    page.expect_all(".row .summary", lambda rows: "{ column: 350, row: 249 }" in rows)
    page.point("#mode")
    for row in 3, 7, 5:
        label = page.texts(".row .id")[row]
        page.lets_pass(12)
        page.click(f".row:nth-child({row + 1})")
        page.expect("#selected-label", label)


def opens_the_link_that_is_under_the_pointer_while_links_come_and_go(page, _):
    page.open("ewe", "Ewe")
    page.expect_all(".links .link", lambda links: len(links) > 4)
    at = page.point(".links .link:nth-child(3)")
    page.lets_pass(10)
    label = page.expect(".links .link:hover")
    page.lets_pass(20)
    page.click_at(at)
    page.expect("#selected-label", label.split()[-1])


def shows_any_part_of_a_long_list(page, _):
    page.click('[data-tab="singletons"]')
    page.open("terr", "Terrain")
    page.click(".card .fold:nth-child(2)")
    page.expect_part(".pager", "50 of 200,000")
    page.enter(".pager input", "123,456")
    page.expect(leaf("Terrain", "heights.123456"), str(3 * 123_456))
    page.click(".pager button:last-of-type")
    page.expect(leaf("Terrain", "heights.123506"), str(3 * 123_506))
    page.photograph("long-list")


def says_that_a_system_takes_the_world(page, _):
    page.click('[data-panel="schedule"]')
    page.point('[data-system="wean"]')
    page.expect_part("#system-note", "takes &mut World")


def pans_and_zooms_the_map_and_selects_what_is_clicked(page, _):
    def in_sight(holds):
        return page.wait("the entities on the map", lambda: page.evaluate("Number(mapCanvas.dataset.inSight)"), holds)

    in_sight(100_001)
    page.set_running(False)
    page.fill("#search", "grass.row<50")
    page.expect_all("#map-legend > span", ["match 20,000", "others 80,001"])
    page.photograph("map")

    # The grass spans 399 by 249 units, and is fitted into nine tenths of the map. Each turn of the wheel by 300 doubles that.
    box, centre = page.box("#map"), page.point("#map")
    scale = 32 * 0.9 * min(box["width"] / 399, box["height"] / 249)
    page.mouse("mouseWheel", centre, deltaX=0, deltaY=-1500)
    in_sight(lambda count: 0 < count < 200)
    page.drag(centre, {"x": centre["x"] - 2.5 * scale, "y": centre["y"] + 1.5 * scale})
    page.click_at(centre)
    page.expect(leaf("Transform2d", "position.x"), "2.0")
    page.expect(leaf("Transform2d", "position.y"), "1.0")


def opens_a_crash_at_the_tick_before_its_panic(page, _):
    page.expect("#mode", "recording")
    page.expect("#tick", "129")
    page.expect("#banner", "The game crashed in tick 130.")
    page.open("ewe", "Ewe")
    page.plot(leaf("Ewe", "steps"))
    page.expect(".write.on", "129graze128→129")
    page.expect_part("#edit-note", "this is a recording")
    page.wait("the trail", lambda: page.evaluate("Number(mapCanvas.dataset.trail)"), 130)
    page.click("#crash")
    page.expect_part("#banner", "the ewe has fallen")
    page.photograph("crash")
    page.go_to(100)
    page.expect(leaf("Ewe", "steps"), "100")
    page.press(" ", " ")
    page.expect(leaf("Ewe", "steps"), "129")


FOLDER = tempfile.TemporaryDirectory()
GAMES = [
    ([], [
        opens_the_row_that_was_read_near_the_end_of_a_changing_list,
        opens_the_link_that_is_under_the_pointer_while_links_come_and_go,
        shows_any_part_of_a_long_list,
        says_that_a_system_takes_the_world,
        pans_and_zooms_the_map_and_selects_what_is_clicked,
    ]),
    ([Path(FOLDER.name) / "crash.twr"], [opens_a_crash_at_the_tick_before_its_panic]),
]
