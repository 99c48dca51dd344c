use tickwork::prelude::*;

#[derive(States, Clone, PartialEq, Default)]
#[states(transient)]
enum Page {
    #[default]
    Options,
}

#[system(group = FixedStep)]
fn march(_: &State<Page>) {}
//~ is `transient`

fn main() {}
