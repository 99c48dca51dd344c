//! The ticks on which an item runs, from its own `every` and `offset` and those of its groups.

use super::NodeRef;

/// The ticks whose number leaves `offset` when it is divided by `every`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Rhythm {
    pub(crate) every: u32,
    pub(crate) offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RhythmError {
    /// The combined `every` does not fit in a `u32`.
    TooLong,
    /// The item is due only on ticks that its group skips. Its `offset` must be a multiple of this.
    NeverDue(u32),
}

impl Rhythm {
    pub(crate) const EACH_TICK: Self = Self { every: 1, offset: 0 };

    /// Whether the tick is one of these.
    pub(crate) fn is_due(self, tick: u64) -> bool {
        tick.checked_rem(self.every.into()) == Some(self.offset.into())
    }

    /// The rhythm of an item with `own` inside a group with this one.
    ///
    /// The item's offset counts from the group's, so one without an offset always gets its turn.
    #[expect(clippy::cast_possible_truncation, reason = "the remainder is below a `u32`")]
    pub(crate) const fn nest(self, own: Self) -> Result<Self, RhythmError> {
        // The extended Euclidean algorithm: `factor * self.every` leaves `divisor`, modulo `own.every`.
        let (mut divisor, mut rest) = (self.every, own.every);
        let (mut factor, mut next_factor) = (1_i128, 0);
        while rest != 0 {
            (factor, next_factor) = (next_factor, factor - (divisor / rest) as i128 * next_factor);
            (divisor, rest) = (rest, divisor % rest);
        }
        let Some(every) = (self.every / divisor).checked_mul(own.every) else {
            return Err(RhythmError::TooLong);
        };
        if !own.offset.is_multiple_of(divisor) {
            return Err(RhythmError::NeverDue(divisor));
        }
        let turns = factor * (own.offset / divisor) as i128;
        let offset = (self.offset as i128 + turns * self.every as i128).rem_euclid(every as i128);
        Ok(Self { every, offset: offset.unsigned_abs() as u32 })
    }
}

impl NodeRef {
    /// Its own `every` and `offset`.
    pub(crate) const fn rhythm(self) -> Rhythm {
        let node = self.get();
        Rhythm {
            every: if let Some(every @ 1..) = node.every { every } else { 1 },
            offset: if let Some(offset) = node.offset { offset } else { 0 },
        }
    }

    /// The combined `every` of the groups around it, unless that is too long. It must be in a phase.
    pub(super) const fn outer_period(self) -> Option<u32> {
        let (mut item, mut outer) = (self, Rhythm::EACH_TICK);
        while let Some(group) = item.parent() {
            let Ok(both) = outer.nest(Rhythm { offset: 0, ..group.rhythm() }) else { return None };
            (item, outer) = (group, both);
        }
        Some(outer.every)
    }
}

#[cfg(test)]
mod tests {
    use super::{Rhythm, RhythmError};

    fn all() -> impl Iterator<Item = Rhythm> + Clone {
        (1..=12).flat_map(|every| (0..every).map(move |offset| Rhythm { every, offset }))
    }

    #[test]
    fn a_nested_item_runs_on_the_ticks_that_both_allow_counted_from_the_groups_offset() {
        for (outer, own) in all().flat_map(|outer| all().map(move |own| (outer, own))) {
            let is_due = |tick: &u32| {
                (tick - outer.offset).is_multiple_of(outer.every)
                    && (tick - outer.offset) % own.every == own.offset
            };
            let expected: Vec<_> = (12..400).filter(is_due).collect();
            match outer.nest(own) {
                Ok(Rhythm { every, offset }) => {
                    assert!((12..400).filter(|tick| tick % every == offset).eq(expected));
                }
                Err(_) => assert!(expected.is_empty(), "{own:?} in {outer:?}"),
            }
        }
    }

    #[test]
    fn a_period_beyond_a_u32_is_refused() {
        let rhythm = |every| Rhythm { every, offset: every - 1 };
        assert_eq!(rhythm(65_536).nest(rhythm(65_537)), Err(RhythmError::TooLong));
    }
}
