//! Orders that look doubtful and are right.

mod diamond {
    use tickwork::prelude::*;

    use crate::{Trace, trace};

    #[system(group = Update, after = [left, right, top])]
    fn bottom(trace: &mut Trace) {
        trace.0.push("bottom");
    }

    #[system(group = Update, after = top, before = bottom)]
    fn left(trace: &mut Trace) {
        trace.0.push("left");
    }

    #[system(group = Update, after = [top, top, left], before = bottom)]
    fn right(trace: &mut Trace) {
        trace.0.push("right");
    }

    #[system(group = Update, before = [left, right, bottom, Interpolate, LateUpdate], after = [FixedStep],)]
    fn top(trace: &mut Trace) {
        trace.0.push("top");
    }

    #[test]
    fn diamonds_and_redundant_edges_hold() {
        assert_eq!(trace(module_path!()), ["top", "left", "right", "bottom"]);
    }
}

mod namesakes {
    mod ai {
        #[tickwork::system(group = tickwork::phase::Update, after = super::physics::step)]
        fn step(trace: &mut crate::Trace) {
            trace.0.push("ai");
        }
    }

    mod physics {
        #[tickwork::system(group = tickwork::phase::Update)]
        pub(super) fn step(trace: &mut crate::Trace) {
            trace.0.push("physics");
        }
    }

    #[test]
    fn two_systems_of_one_name_are_two() {
        assert_eq!(crate::trace(module_path!()), ["physics", "ai"]);
    }
}

mod inside_a_function {
    use tickwork::prelude::*;

    use crate::{Trace, trace};

    #[test]
    fn items_can_be_declared_in_a_function() {
        #[singleton]
        #[derive(Default)]
        struct Quiet(bool);

        #[group(parent = Update, before = late)]
        struct Opening;

        #[system(group = Update, run_if = |quiet: &Quiet| !quiet.0)]
        fn late(trace: &mut Trace) {
            trace.0.push("late");
        }

        #[system(group = Opening, on_create = |world| world.singleton_mut::<Trace>().0.push("hook"))]
        fn early(trace: &mut Trace) {
            trace.0.push("early");
        }

        assert_eq!(trace(module_path!()), ["hook", "early", "late"]);
    }
}

mod unnamed_group {
    #[tickwork::group(parent = tickwork::phase::Update)]
    struct Empty;

    #[test]
    fn a_group_that_nothing_names_is_not_dead_code() {
        assert!(crate::trace(module_path!()).is_empty());
    }
}
