"""Scenes in the strategy game, which begins paused."""

# What `examples/rts/src/rules/setup.rs` gives each player. Only the mages are slower than 2.6.
PLAYERS, BUILDINGS, WORKERS, FIGHTERS, SOLDIERS, MAGES = 4, 4, 100, 400, 229, 57
PIECES = BUILDINGS + WORKERS + FIGHTERS


def counts_what_was_asked_for_or_says_what_is_wrong(page, _):
    for search, matches in [
        ("owner=1", PIECES),
        ("owner!=0", (PLAYERS - 1) * PIECES),
        ("kind=soldier", PLAYERS * SOLDIERS),
        ("legs and weapon", PLAYERS * FIGHTERS),
        ("legs.speed<2.6", PLAYERS * MAGES),
        ("health.lost >0", 0),
    ]:
        page.check((search, page.search(search)), (search, matches))
    page.fill("#search", "helth.lost>0")
    page.expect_part("#search-note", "did you mean `Health`? There are: ")
    page.check(page.texts("#matches, .row"), [""])

    page.search("kind=mage")
    page.check(page.search(page.expect(".row .id")), 1)


def finds_the_first_wound_of_a_running_battle(page, _):
    page.set_running(True)
    page.fill("#search", "health.lost >0")
    page.expect(".row .searched", lambda text: int(text.split()[-1]) > 0)
    page.click("#first")
    tick = int(page.expect_part("#search-note", "First true at tick").split()[4].rstrip(","))
    page.expect("#tick", str(tick))
    page.expect('.leaf[data-field="lost"]', lambda text: int(text) > 0)
    page.photograph("strategy")
    page.press("ArrowLeft")
    page.expect("#matches", lambda text: text.startswith("0 of"))


GAMES = [([], [counts_what_was_asked_for_or_says_what_is_wrong, finds_the_first_wound_of_a_running_battle])]
