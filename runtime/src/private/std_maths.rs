//! Refuses `sin`, `powf` and the like of `f32` and `f64` in the body of a tick's system.
//!
//! Their bits matter only if two machines must agree, and so only with the features for sessions and
//! recordings. Any crate of a build may turn those on. So the refusal is a lint, which the macro
//! raises to an error and which cargo silences in dependencies.

use crate::order::NodeRef;

/// Stands for the receiver of a call such as `x.sin()`.
pub struct StdMaths<'a, const IS_REFUSED: bool, T: ?Sized>(pub &'a T);

/// Whether the systems of this group may not use the standard library's maths.
pub const fn refuses_std_maths(group: NodeRef) -> bool {
    cfg!(any(feature = "netplay", feature = "replay"))
        && matches!(group.phase(), Some(phase) if phase.is_tick())
}

/// `f32`, `f64`, or a reference to one.
pub trait StdFloat {}

impl StdFloat for f32 {}
impl StdFloat for f64 {}
impl<T: StdFloat> StdFloat for &T {}
impl<T: StdFloat> StdFloat for &mut T {}

impl<T: StdFloat> StdMaths<'_, true, T> {
    #[deprecated = "the last bits of this function differ between platforms, so players and \
                    recordings would disagree; call the one of its name in `tickwork::math`, as in \
                    `tickwork::math::sin(x)`"]
    pub fn in_a_tick(&self) {}
}

/// The fallback: for another type's method of such a name, and wherever nothing is refused.
pub trait Allowed {
    fn in_a_tick(&self) {}
}

impl<const IS_REFUSED: bool, T: ?Sized> Allowed for StdMaths<'_, IS_REFUSED, T> {}
