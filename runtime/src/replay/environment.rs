//! Compares a replay's constants, assets and maths with those of the recorded game.

use std::collections::BTreeMap;

use crate::ecs::{Environment, World};
use crate::replay::recording::{Recording, ReplayError};

const OTHER_MATHS: &str =
    "the results of glam's maths, which the feature `portable-math` makes the same everywhere";

/// For each thing that the recording has a fingerprint of: whether the world's is the same in some
/// of the recorded environments, and whether it is in all. An asset may have changed as the game went on.
pub(super) struct Comparison(BTreeMap<String, Agreement>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Agreement {
    Always,
    Sometimes,
    Never,
}

impl Comparison {
    pub(super) fn new(world: &World, recording: &Recording) -> Result<Self, ReplayError> {
        let (mut agreements, mut present) = (BTreeMap::new(), None);
        for recorded in recording.environments() {
            let present = match &present {
                Some(present) => present,
                None => present.insert(described(world.environment()?).collect::<BTreeMap<_, _>>()),
            };
            for (thing, fingerprint) in described(recorded?) {
                let is_same = present.get(&thing) == Some(&fingerprint);
                let here = if is_same { Agreement::Always } else { Agreement::Never };
                let agreement = agreements.entry(thing).or_insert(here);
                if *agreement != here {
                    *agreement = Agreement::Sometimes;
                }
            }
        }
        Ok(Self(agreements))
    }

    /// What may be the cause of a tick that differs.
    pub(super) fn suspects(self) -> Vec<String> {
        self.0
            .into_iter()
            .filter(|(_, agreement)| *agreement != Agreement::Always)
            .map(|it| it.0)
            .collect()
    }

    /// The constants and assets that the recorded game never had as they are now. Other maths is
    /// left out: where every tick agrees, it has done no harm.
    pub(super) fn other_data(self) -> Vec<String> {
        let differing = self.0.into_iter().filter(|(_, agreement)| *agreement == Agreement::Never);
        differing.map(|it| it.0).filter(|thing| thing != OTHER_MATHS).collect()
    }
}

/// Each fingerprint, with what a message calls its subject.
fn described(environment: Environment) -> impl Iterator<Item = (String, u64)> {
    let Environment { maths, constants, assets } = environment;
    let constants =
        constants.into_iter().map(|(name, sum)| (format!("the constant `{name}`"), sum));
    let assets = assets.into_iter().map(|(name, sum)| (format!("the {name}"), sum));
    constants.chain(assets).chain([(OTHER_MATHS.to_owned(), maths)])
}
