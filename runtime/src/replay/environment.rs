//! Compares a replay's program, constants, assets and maths with those of the recorded game.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;
use std::{env, fs};

use crate::base::hash::stable_hash;
use crate::ecs::{Environment, RollbackPolicy, World, rollback_policy};
use crate::replay::recording::{Recording, ReplayError};
use crate::save::Catalog;

/// The name under which a recording lists its program among the assets.
const PROGRAM: &str = "program";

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
        Self::with(world, recording.environments())
    }

    /// Compares only with the environment of the recording's last tick.
    pub(super) fn with_latest(world: &World, recording: &Recording) -> Result<Self, ReplayError> {
        Self::with(world, recording.environments().last().into_iter())
    }

    fn with(
        world: &World,
        environments: impl Iterator<Item = Result<Environment, ReplayError>>,
    ) -> Result<Self, ReplayError> {
        let (mut agreements, mut present) = (BTreeMap::new(), None);
        for recorded in environments {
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
    let assets = assets.into_iter().filter(|(name, _)| name != PROGRAM);
    let assets = assets.map(|(name, sum)| (format!("the {name}"), sum));
    constants.chain(assets).chain([(OTHER_MATHS.to_owned(), maths)])
}

/// A world's environment as a recording holds it, which is with the program.
pub(super) fn recorded(world: &World, catalog: &Catalog) -> Result<Environment, ReplayError> {
    let mut environment = world.environment()?;
    environment.assets.extend(program(catalog).map(|it| (PROGRAM.to_owned(), it)));
    Ok(environment)
}

/// Whether all of a recording is known to have been made by this executable, with this app's systems.
pub(super) fn is_of_this_program(
    recording: &Recording,
    catalog: &Catalog,
) -> Result<bool, ReplayError> {
    let recorded = recording.environments().map(|it| Ok(it?.assets.get(PROGRAM).copied()));
    let (recorded, own) = (recorded.collect::<Result<Vec<_>, ReplayError>>()?, program(catalog));
    Ok(own.is_some() && !recorded.is_empty() && recorded.iter().all(|&it| it == own))
}

/// Changes with each build, and with the choice of the simulation's systems. It is `None` where a
/// program has no file, as in a browser.
fn program(catalog: &Catalog) -> Option<u64> {
    static EXECUTABLE: LazyLock<Option<String>> = LazyLock::new(|| {
        let file = env::current_exe().and_then(fs::metadata).ok()?;
        let built_at = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(format!("{} {}", file.len(), built_at.as_nanos()))
    });
    let shared =
        catalog.scheduled.iter().filter(|&&it| rollback_policy(it) == RollbackPolicy::Checked);
    let systems = shared.map(|system| stable_hash(0, &[system.module(), system.name()]));
    Some(stable_hash(systems.fold(0, u64::wrapping_add), &[EXECUTABLE.as_ref()?]))
}
