//! Values that physics cannot use, and how they are reported.

use std::fmt::{self, Debug};

use super::dimension::{self, Angular, Transform, Vector};
use crate::ecs::{Data, Entity};

/// What is wrong with a value, as the end of a sentence about it.
#[derive(Clone, Debug)]
pub(in super::super) struct Problem(String);

impl Problem {
    pub(in super::super) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// Fails unless `is_right`, and then says that the field must be what is `wanted`.
    pub(super) fn unless(
        is_right: bool,
        field: &str,
        value: impl Debug,
        wanted: &str,
    ) -> Result<(), Self> {
        if is_right {
            Ok(())
        } else {
            Err(Self(format!("has the {field} {value:?}, which must be {wanted}")))
        }
    }

    pub(super) fn in_component<C: Data>(self, entity: Entity) -> Mistake {
        let name = C::DESCRIPTOR.info.name;
        Mistake(format!(
            "the `{name}` of entity {entity:?} {self}; physics leaves it out until it is mended"
        ))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) fn finite(field: &str, value: f32) -> Result<(), Problem> {
    Problem::unless(value.is_finite(), field, value, "finite")
}

pub(super) fn not_negative(field: &str, value: f32) -> Result<(), Problem> {
    Problem::unless(value.is_finite() && value >= 0.0, field, value, "finite and not negative")
}

pub(super) fn positive(field: &str, value: f32) -> Result<(), Problem> {
    Problem::unless(value.is_finite() && value > 0.0, field, value, "finite and above zero")
}

pub(super) fn finite_vector(field: &str, value: Vector) -> Result<(), Problem> {
    Problem::unless(value.is_finite(), field, value, "finite")
}

pub(super) fn finite_parts(linear: Vector, angular: Angular) -> Result<(), Problem> {
    finite_vector("linear part", linear)?;
    Problem::unless(angular.is_finite(), "angular part", angular, "finite")
}

/// A value that may be unusable.
pub(super) trait Checked {
    fn check(&self) -> Result<(), Problem>;
}

impl Checked for Transform {
    fn check(&self) -> Result<(), Problem> {
        finite_vector("position", self.position)?;
        Problem::unless(
            dimension::is_rotation(self.rotation),
            "rotation",
            self.rotation,
            "a finite rotation",
        )?;
        Problem::unless(self.scale.is_finite(), "scale", self.scale, "finite")
    }
}

/// A whole sentence that names the value at fault.
#[derive(Clone, Debug)]
pub(super) struct Mistake(pub(super) String);

/// The mistakes that one step has found.
#[derive(Debug, Default)]
pub struct Mistakes(Vec<Mistake>);

impl Mistakes {
    /// The most that one message lists.
    const LISTED: usize = 5;

    pub(super) fn add(&mut self, mistake: Mistake) {
        self.0.push(mistake);
    }

    /// What was read. A mistake is noted, and counts as if there were nothing to read.
    pub(super) fn take<T>(&mut self, read: Result<Option<T>, Mistake>) -> Option<T> {
        read.map_err(|mistake| self.add(mistake)).ok().flatten()
    }

    pub(super) fn into_result(mut self) -> Result<(), Self> {
        // A transform is checked once for its body and once for its collider.
        self.0.sort_by(|a, b| a.0.cmp(&b.0));
        self.0.dedup_by(|a, b| a.0 == b.0);
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed: Vec<_> = self.0.iter().take(Self::LISTED).map(|it| it.0.as_str()).collect();
        f.write_str(&listed.join("\n  "))?;
        match self.0.len() - listed.len() {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}
