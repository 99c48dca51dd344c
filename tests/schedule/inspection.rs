//! What `app.schedule()` tells about one small game.

use tickwork::prelude::*;

use self::arena::{Combat, aim, bleed, heal, hit, regrow, score, steer};
use crate::game;

#[rustfmt::skip]
mod arena {
    use super::*;

    #[derive(Component)] pub struct Health;
    #[derive(Component)] pub struct Heading;
    #[derive(Component)] pub struct Tree;

    pub const LINE: u32 = line!();
    #[system(group = FixedStep, before = aim)] pub fn steer(_: &mut Heading) {}
    #[group(parent = FixedStep, repeat = 2)] pub struct Combat;
    #[system(group = Combat)] pub fn aim(_: &Heading, _: &mut Commands) {}
    #[system(group = Combat, after = aim, without = Tree)] pub fn hit(_: &mut Health, _: &Heading) {}
    #[system(group = Combat, after = hit, without = Tree)] pub fn bleed(_: &mut Health) {}
    #[system(group = FixedStep, every = 30, without = Tree)] pub fn heal(_: &mut Health) {}
    #[system(group = FixedStep, with = Tree)] pub fn regrow(_: &mut Health) {}
    #[system(group = FixedStep, last)] pub fn sweep(_: &mut World) {}
    #[system(group = FixedStep, after = sweep)] pub fn score(_: &Health) {}
}

fn arena() -> App {
    game!(arena).exclude::<(EnsurePrevRender, Interpolate)>().build().unwrap()
}

/// Writes each place in the arena as `@1` to `@9`, so that the tests can move.
fn numbered(text: &str) -> String {
    (1..=9).fold(text.to_owned(), |text, below| {
        text.replace(&format!("({}:{})", file!(), arena::LINE + below), &format!("@{below}"))
    })
}

#[test]
fn the_tree_shows_data_places_paces_commands_and_ambiguities() {
    assert_eq!(
        numbered(&arena().schedule().to_string()),
        "FixedStep
  CopyPrev (built in): writes World
  steer @1: writes Heading
  Combat @2: repeat 2
    aim @3: reads Heading; issues commands
    -- commands apply
    hit @4: without Tree; reads Heading; writes Health
    bleed @5: without Tree; writes Health
    -- commands apply
  heal @6: every 30; without Tree; writes Health
  regrow @7: with Tree; writes Health
  sweep @8: writes World
  score @9: reads Health
  -- commands apply
Ambiguities
  hit @4 and heal @6 share Health
  bleed @5 and heal @6 share Health
"
    );
}

#[test]
fn an_ambiguity_names_its_systems_and_data_and_a_constraint_resolves_it() {
    let found = arena().schedule().ambiguities();
    let found: Vec<_> =
        found.iter().map(|pair| (pair.earlier(), pair.later(), pair.shared().collect())).collect();
    assert_eq!(found, [("hit", "heal", vec!["Health"]), ("bleed", "heal", vec!["Health"])]);

    let resolved = game!(arena).order::<heal, steer>().build().unwrap();
    assert_eq!(resolved.schedule().ambiguities(), []);
}

#[test]
fn the_systems_of_a_group_are_listed_without_those_left_out() {
    let app = game!(arena).exclude::<hit>().build().unwrap();
    assert_eq!(app.schedule().systems_in::<Combat>(), ["aim", "bleed"]);
    assert_eq!(app.schedule().why::<aim, hit>(), "`hit` is not in this app's schedule");
}

#[test]
fn why_quotes_the_constraints_whichever_way_it_is_asked() {
    let app = arena();
    let expected = "`aim` runs before `bleed`:\n  `hit` says `after = aim` @4\n  `bleed` says `after = hit` @5";
    assert_eq!(numbered(&app.schedule().why::<aim, bleed>()), expected);
    assert_eq!(numbered(&app.schedule().why::<bleed, aim>()), expected);
    assert_eq!(
        numbered(&app.schedule().why::<steer, hit>()),
        "`steer` runs before `hit`:
  `hit` is in `Combat`
  `steer` says `before = aim` @1, which puts `steer` before `Combat`"
    );
}

#[test]
fn why_names_the_rule_when_no_constraint_decides() {
    let app = arena();
    let schedule = app.schedule();
    for (reason, ending) in [
        (schedule.why::<score, Update>(), "`FixedStep` always runs before `Update`"),
        (
            schedule.why::<heal, score>(),
            "`score` says `after = sweep` @9\n  `sweep` says `last` @8",
        ),
        (schedule.why::<CopyPrev, heal>(), "`CopyPrev` says `first` (built in)"),
        (schedule.why::<Combat, hit>(), "`hit` runs inside `Combat`"),
        (
            schedule.why::<regrow, heal>(),
            "`heal` @6 against `regrow` @7\n  so the order of the source decides; `before` would pin it",
        ),
    ] {
        assert!(numbered(&reason).ends_with(ending), "{reason}");
    }
}

fn small_arena() -> App {
    App::builder()
        .systems::<(steer, aim)>()
        .exclude::<(CopyPrev, EnsurePrevRender)>()
        .build()
        .unwrap()
}

#[test]
fn graphviz_gets_groups_as_clusters_and_constraints_as_arrows() {
    assert_eq!(
        small_arena().schedule().to_graphviz(),
        r#"digraph schedule {
  compound=true
  node [shape=box, style=rounded]
  subgraph cluster0 {
    label="FixedStep"
    n0 [shape=point, style=invis]
    n1 [label="1: steer"]
    subgraph cluster2 {
      label="Combat"
      n2 [shape=point, style=invis]
      n3 [label="2: aim"]
    }
  }
  subgraph cluster4 {
    label="Presentation"
    n4 [shape=point, style=invis]
    n5 [label="1: Interpolate"]
  }
  n1 -> n2 [style=solid, lhead=cluster2]
  n0 -> n4 [style=dashed, ltail=cluster0, lhead=cluster4]
}
"#
    );
}

#[test]
fn mermaid_gets_the_same_picture() {
    assert_eq!(
        small_arena().schedule().to_mermaid(),
        r#"flowchart TB
  subgraph n0 ["FixedStep"]
    n1("1: steer")
    subgraph n2 ["Combat"]
      n3("2: aim")
    end
  end
  subgraph n4 ["Presentation"]
    n5("1: Interpolate")
  end
  n1 --> n2
  n0 -.-> n4
"#
    );
}

#[test]
fn the_fingerprint_follows_the_order_of_a_tick_and_not_the_selection() {
    let fingerprint =
        |builder: tickwork::AppBuilder| builder.build().unwrap().schedule().fingerprint();
    let whole = fingerprint(game!(arena));
    assert_eq!(fingerprint(game!(arena).headless().exclude::<Combat>()), whole);
    assert_eq!(fingerprint(game!(arena).order::<heal, regrow>()), whole);
    assert_ne!(fingerprint(game!(arena).order::<regrow, heal>()), whole);
}

#[rustfmt::skip]
mod levels {
    use super::*;

    #[derive(States, Clone, PartialEq, Default)] pub struct Level(pub u8);
    #[derive(States, Clone, PartialEq, Default)] #[states(transient)] pub struct Page(pub u8);

    #[system(on_enter = Level(1))] pub fn build() {}
    #[system(on_enter = Level(1))] pub fn populate() {}
    #[system(on_enter = Page(1))] pub fn draw() {}
    #[system(on_enter = Page(1))] pub fn chime() {}
}

#[test]
fn the_fingerprint_covers_the_systems_of_states_that_are_simulated() {
    use levels::{build, chime, draw, populate};

    let fingerprint =
        |builder: tickwork::AppBuilder| builder.build().unwrap().schedule().fingerprint();
    let whole = fingerprint(game!(levels));
    assert_ne!(fingerprint(game!(levels).order::<populate, build>()), whole);
    assert_eq!(fingerprint(game!(levels).exclude::<populate>()), whole);
    assert_eq!(fingerprint(game!(levels).order::<chime, draw>()), whole);
}

#[rustfmt::skip]
mod kitchen {
    use super::*;

    /// It was meant to be a singleton.
    #[derive(Component)] pub struct Score;
    #[derive(Component)] pub struct Pot;
    #[derive(Component)] #[component(sparse)] pub struct Lid;

    #[system(group = FixedStep)] pub fn count(_: &mut Score) {}
    #[system(group = FixedStep)] pub fn stir(_: &Pot) {}
    #[system(group = FixedStep, added = Pot)] pub fn fill(_: Entity) {}
    #[system(group = FixedStep)] pub fn rattle(_: &Lid) {}
    #[system(group = FixedStep)] pub fn wait(_: &EcsTime) {}

    #[group(parent = Shutdown)] pub struct Pantry;
    pub struct Chef;
    pub struct Guest;
    #[system(tag = Chef)] pub fn taste() {}
}

#[test]
fn the_tree_marks_each_system_that_has_never_had_a_row() {
    let marked = |app: &App| -> Vec<String> {
        let tree = app.schedule().to_string();
        let lines = tree.lines().filter(|line| line.ends_with("; HAS NEVER HAD A ROW"));
        lines.map(|line| line.split_whitespace().next().unwrap().to_owned()).collect()
    };
    let mut app = game!(kitchen).build().unwrap();
    app.step(1);
    assert_eq!(marked(&app), ["count", "stir", "fill", "rattle"]);

    let pot = app.world_mut().spawn(kitchen::Pot);
    app.step(1);
    assert_eq!(marked(&app), ["count", "rattle"]);

    app.world_mut().insert(pot, kitchen::Lid).unwrap();
    app.step(1);
    app.world_mut().despawn(pot).unwrap();
    app.step(1);
    assert_eq!(marked(&app), ["count"]);
}

#[test]
fn a_selection_that_matches_nothing_is_refused() {
    use kitchen::{Chef, Guest, Pantry, stir};

    let refusal = |builder: AppBuilder| builder.build().unwrap_err().to_string();
    let misspelt = refusal(game!(arena).only(concat!(module_path!(), "::kitchin")));
    assert!(misspelt.contains("module `schedule::inspection::kitchin`"), "{misspelt}");
    assert!(misspelt.contains("such as `schedule::inspection::kitchen`"), "{misspelt}");
    assert!(refusal(App::builder().only("")).contains("`.systems::<()>()`"));
    assert!(refusal(App::builder().systems::<(stir, Pantry)>()).contains("`group = Pantry`"));
    assert!(refusal(game!(kitchen).tag::<Chef>().tag::<Guest>()).contains("`tag = Guest`"));

    let guest = game!(kitchen).tag::<Guest>().build().expect("that tag leaves out the chef's");
    assert_eq!(guest.schedule().systems_in::<Update>().len(), 0);
}
