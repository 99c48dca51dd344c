//! Safe code can call what the macros call, and describe a type wrongly. That ends in a panic.

use tickwork::__private::{AsComponent, Data, Declaration, Descriptor, Probe, StateVTable};
use tickwork::prelude::*;

use crate::support::panic_of;

const DECLARATION: Declaration = Declaration::new("ByHand", module_path!(), "by_hand.rs", 0);

/// A component that is described as a singleton.
struct Impostor;

impl Component for Impostor {}

impl Data for Impostor {
    type DeclaredAs = AsComponent;
    const DESCRIPTOR: Descriptor<Self> =
        Descriptor::singleton(DECLARATION, StateVTable::new(None, None)).sparse();
}

#[derive(Component)]
#[component(sparse)]
struct Honest;

#[test]
fn a_type_that_is_refused_as_a_component_is_not_given_the_values_of_another() {
    let mut world = World::new();
    let refusal = panic_of(|| _ = world.spawn(Impostor));
    world.spawn(Honest);
    assert_eq!(world.query::<&Impostor>().count(), 0);
    assert_eq!(refusal, "`ByHand` is not a component");
}

/// An interpolated component that claims to be composed as a larger one is.
#[derive(Clone, Lerp)]
struct Small(f32);

impl Component for Small {}

impl Data for Small {
    type DeclaredAs = AsComponent;
    const DESCRIPTOR: Descriptor<Self> =
        Descriptor::component(DECLARATION, StateVTable::new(None, None))
            .interpolated(Probe::<Self>::INTERPOLATION)
            .composed(Probe::<LocalTransform>::COMPOSITION);
}

#[test]
fn a_component_is_not_propagated_as_another_type() {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let [parent, child] = [1.0, 2.0].map(|it| app.world_mut().spawn(Small(it)));
    app.world_mut().set_parent(child, parent).unwrap();
    assert_eq!(panic_of(|| _ = app.tick_fixed(0.02)), "a type is composed only as itself");
}
