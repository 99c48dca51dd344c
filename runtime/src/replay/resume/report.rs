//! What resuming has done and found, and its wording.

use std::collections::BTreeMap;
use std::fmt;

use super::edits::Edited;
use super::findings::Change;
use crate::base::message::debug_as_display;
use crate::ecs::Difference;
use crate::replay::FieldChange;

/// How many suspects, differing fields and ticks of one edit the text lists.
const SHOWN: usize = 5;

/// Where a game has resumed, and how it differs from the recorded one. It prints as a short report.
///
/// [`App::resumed`](crate::App::resumed) and [`App::reload_prefabs`](crate::App::reload_prefabs) give one.
#[derive(Clone)]
pub struct Resumed {
    pub(super) tick: u64,
    pub(super) is_before_crash: bool,
    pub(super) start: Start,
    /// The constants and prefabs that are not the recorded ones.
    pub(super) changed_data: Vec<String>,
    pub(super) change: Change,
    pub(super) edits: BTreeMap<Edited, Vec<u64>>,
}

/// What the ticks have run again from.
#[derive(Clone)]
pub(super) enum Start {
    /// Today's Startup. If only the end was to run, `unreadable` says why its save would not load.
    Startup { unreadable: Option<String> },
    /// The recorded start, since the host had set it up.
    Host,
    /// The recorded start, since Startup cannot run a second time in this app.
    Unrepeatable,
    /// The recorded save of this tick.
    Recent(u64),
}

impl Resumed {
    /// The last tick that has run again.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The first tick that came out differently; 0 if the game differs once Startup has run.
    ///
    /// A new field, a new singleton and a renamed system are no change by themselves. After a field or
    /// a type has been removed, only the recording's saves can be compared, and this is the tick of
    /// the first that differs.
    pub fn first_change(&self) -> Option<u64> {
        self.change.tick
    }

    /// The values that differ in the recording's first save from that tick on. "Ours" is today's
    /// value, and "theirs" the recorded one. It is empty if the recording has no such save.
    pub fn differences(&self) -> &[Difference] {
        &self.change.differences
    }

    /// What today's systems did in that tick that may be the cause, the likeliest first. The recording
    /// does not say what the earlier build's systems did.
    pub fn suspects(&self) -> &[FieldChange] {
        &self.change.suspects
    }

    /// Whether anything was taken from the recording that today's code could have made differently:
    /// its start, a recent save, or an edit by the host. The report names each.
    pub fn may_hide_changes(&self) -> bool {
        !(matches!(self.start, Start::Startup { .. }) && self.edits.is_empty())
    }

    fn write_start(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const RECORDED: &str = "it began from the recorded start, and not from today's Startup";
        match &self.start {
            Start::Startup { unreadable: None } => Ok(()),
            Start::Startup { unreadable: Some(cause) } => {
                write!(f, "\nevery tick ran again, since the last saves do not load: {cause}")
            }
            Start::Host => write!(f, "\n{RECORDED}, since the host had set that up"),
            Start::Unrepeatable => write!(
                f,
                "\n{RECORDED}, which cannot run twice: it changes a constant that the builder gave, \
                 or the recording began only after `build`"
            ),
            Start::Recent(tick) => write!(
                f,
                "\nonly the last {} ticks ran again, from the recorded save of tick {tick}",
                self.tick - tick
            ),
        }
    }

    fn write_change(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Change { tick, incomparable_from, saved_at, differences, suspects, .. } = &self.change;
        if let Some(from) = incomparable_from {
            write!(
                f,
                "\nthe types have changed, so from tick {from} on only the saves were compared"
            )?;
        }
        match (tick, incomparable_from.and(*saved_at)) {
            (None, None) => return write!(f, "\nevery tick came out as recorded"),
            (None, Some(saved_at)) => {
                return write!(f, "\nthey agree up to the last, of tick {saved_at}");
            }
            (Some(tick), Some(_)) => write!(f, "\nthe first that differs is of tick {tick}")?,
            (Some(0), None) => write!(f, "\nthe game differs from tick 0, the end of Startup")?,
            (Some(tick), None) => {
                write!(f, "\nthe first tick that came out differently is {tick}")?;
            }
        }
        for suspect in suspects.iter().take(SHOWN) {
            write!(f, "\n  {suspect}")?;
        }
        match saved_at {
            None => write!(f, "\nthe recording has no save from then on that could be compared"),
            Some(at) if differences.is_empty() => {
                write!(f, "\nby tick {at} it is as recorded again")
            }
            Some(at) => {
                write!(f, "\nat tick {at}:")?;
                write_differences(differences, f)
            }
        }
    }

    fn write_edits(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.edits.is_empty() {
            write!(f, "\nthe host's edits were applied as recorded, and may hide a change:")?;
        }
        for (edited, ticks) in &self.edits {
            match edited {
                Edited::Game => write!(f, "\n  the whole game, by a load or a restore,")?,
                Edited::Structure => {
                    write!(f, "\n  the whole game, for a change to its entities or their links,")?;
                }
                Edited::Value(name) => write!(f, "\n  `{name}`")?,
            }
            let shown: Vec<_> = ticks.iter().take(SHOWN).map(u64::to_string).collect();
            let plural = if ticks.len() == 1 { "" } else { "s" };
            write!(f, " before tick{plural} {}", shown.join(", "))?;
            if let [.., last] = ticks[shown.len()..] {
                write!(f, " and {} more, up to {last}", ticks.len() - SHOWN)?;
            }
        }
        Ok(())
    }
}

/// One line for each field, however many entities differ in it.
fn write_differences(differences: &[Difference], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let (mut fields, mut places) = (Vec::new(), BTreeMap::new());
    for difference in differences {
        let at = *places.entry((difference.name(), difference.field())).or_insert(fields.len());
        fields.extend((at == fields.len()).then_some((difference, 0)));
        fields[at].1 += 1;
    }
    for (first, count) in fields.iter().take(SHOWN) {
        let [now, recorded] = first.shown();
        write!(f, "\n  {} is {now}, and was {recorded}", first.place())?;
        if *count > 1 {
            write!(f, " (one of {count} entities)")?;
        }
    }
    match fields.len().saturating_sub(SHOWN) {
        0 => Ok(()),
        more => write!(f, "\n  and {more} more"),
    }
}

impl fmt::Display for Resumed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "resumed at tick {}", self.tick)?;
        if self.is_before_crash {
            write!(
                f,
                "; tick {} never ended, and runs next with its recorded input",
                self.tick + 1
            )?;
        }
        self.write_start(f)?;
        if !self.changed_data.is_empty() {
            write!(f, "\nchanged since the recording: {}", self.changed_data.join(", "))?;
        }
        self.write_change(f)?;
        self.write_edits(f)
    }
}

debug_as_display!(Resumed);
