//! Every form of generic parameter, and structs of parameters, under the strictest lints.

use std::fmt::Debug;
use std::marker::PhantomData;

use tickwork::prelude::*;
use tickwork::{SystemParam, instantiate};

use crate::{Trace, trace};

trait Named {
    const NAME: &'static str;
    type Memory: Default + Send;
}

#[derive(Component)]
struct Ice;

impl Named for Ice {
    const NAME: &'static str = "ice";
    type Memory = u8;
}

#[singleton]
#[derive(Default)]
struct Tally<T>(PhantomData<T>);

#[system]
fn bounded<T: Named + ?Sized>(trace: &mut Trace, _: &mut Local<T::Memory>) {
    trace.0.push(T::NAME);
}

#[system]
#[allow(clippy::unnecessary_wraps, reason = "the result's type is what is tested")]
fn with_clause<T, E>(_: &Query<(Entity, &T), With<T>>, _: &Tally<E>) -> Result<(), E>
where
    T: Component,
    E: Debug,
{
    Ok(())
}

#[system]
fn counted<const N: usize>(trace: &mut Trace) {
    trace.0.extend(["counted"; N]);
}

#[system]
fn never_instantiated<T>(_: &mut Local<Option<&'static str>>) {}

#[derive(SystemParam)]
struct Tools<'a> {
    trace: &'a mut Trace,
    _name: &'a mut Local<&'static str>,
}

#[system(group = Update)]
fn with_tools(Tools { trace, _name: _ }: Tools<'_>) {
    trace.0.push("tools");
}

macro_rules! for_each_type {
    ($($ty:ty),*) => {$(instantiate!(bounded::<$ty>, group = Update);)*};
}

for_each_type!(Ice);
instantiate!(with_clause<Ice, u8>,);
instantiate!(pub(crate) counted::<2>, name = twice, group = Update, before = bounded);
instantiate!(counted::<{ 2 - 1 }>, group = Update, after = [twice, bounded::<Ice>, with_tools]);

#[test]
fn types_constants_and_where_clauses_can_be_generic_parameters() {
    assert_eq!(trace(module_path!()), ["tools", "counted", "counted", "ice", "counted"]);
}
