//! Items made by `macro_rules!`, which share a line and a column.

use tickwork::prelude::*;

use crate::Trace;

macro_rules! stages {
    ($group:ty, $every:expr; $($visibility:vis $name:ident($component:ident, $trace:ty) after $earlier:path;)*) => {$(
        #[derive(Component)]
        $visibility struct $component;

        #[system(group = $group, every = $every, after = $earlier, with = $component)]
        $visibility fn $name(_: &mut $component, trace: $trace) {
            trace.0.push(stringify!($name));
        }
    )*};
}

stages! {
    FixedStep, 2;
    pub(crate) third(Third, &mut Trace) after second;
    second(Second, &mut Trace) after opening;
    opening(Opening, &mut Trace) after CopyPrev;
}

#[system(group = Update)]
fn all_at_once(_: &mut Opening, _: &mut Second, _: &mut Third) {}

macro_rules! counter {
    ($name:ident) => {
        #[singleton]
        #[derive(Default)]
        struct $name(u32);

        #[system(group = FixedStep)]
        fn count(counter: &mut $name) {
            counter.0 += 1;
        }
    };
}

counter!(Ticks);

#[test]
fn systems_of_one_macro_call_keep_their_order() {
    let mut app = crate::app(module_path!());
    _ = app.world_mut().spawn((Opening, Second, Third));
    app.step(2);
    assert_eq!(app.world().singleton::<Trace>().0, ["opening", "second", "third"]);
    assert_eq!(app.world().singleton::<Ticks>().0, 2);
}
