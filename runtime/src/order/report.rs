//! The check of a whole crate, which finds every cycle in linear time.
//!
//! It runs once, on the graph of the crate's constraints and its libraries'. For each strongly
//! connected component it blames one constraint. The item that declares that constraint then reads
//! the report and gives the error, so that it points at the right line.

use super::graph::Graph;
use super::instances::Misfit;
use super::node::NodeRef;
use super::numbering::{Crate, Entries};
use crate::base::message::ErrorText;

/// The capacities of the graph, which are tried in turn because a large one is slow to initialise.
/// A crate that outgrows the last is left to `App::new`.
const SMALL: usize = 384;
const LARGE: usize = 65_536;
const HUGE: usize = 1 << 20;
/// The most crates whose entries are read.
const MAX_CRATES: usize = 256;
/// Further cycles are reported once some of these are removed.
const MAX_CYCLES: usize = 256;
/// The bytes for one cycle's message, which is enough for some 3,000 constraints.
const MESSAGE: usize = 1 << 18;

/// What the check of the crate leaves for one item to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Duty<'a> {
    /// Nothing, since every constraint holds.
    Nothing,
    /// To refuse a constraint that is wrong by itself. Other items report the cycles.
    CheckAlone,
    /// To refuse its constraint at this index, with this message.
    Refuse(usize, &'a str),
}

/// A constraint that is blamed for a cycle.
#[derive(Clone, Copy)]
struct Blame {
    /// The id of the item that declares it, or [`LIBRARIES`].
    author: u64,
    index: usize,
    /// The range of its message in the report's text.
    text: (usize, usize),
}

/// The author of a cycle that several libraries make together, with no constraint of this crate's.
const LIBRARIES: u64 = 0;

/// In place of a constraint's index, for an instance that a library's constraint does not suit.
pub(super) const WHOLE_INSTANCE: usize = usize::MAX;

/// The result of checking a crate.
pub struct CrateReport {
    /// The duty of each item that is not blamed.
    default: Duty<'static>,
    blamed: [Blame; MAX_CYCLES],
    count: usize,
    text: ErrorText<{ 2 * MESSAGE }>,
}

impl CrateReport {
    /// Checks the crate, in the smallest graph that holds it.
    pub const fn of(krate: &'static Crate) -> Self {
        let blamed = [Blame { author: LIBRARIES, index: 0, text: (0, 0) }; MAX_CYCLES];
        let mut report =
            Self { default: Duty::CheckAlone, blamed, count: 0, text: ErrorText::empty() };
        _ = report.check::<SMALL>(krate)
            || report.check::<LARGE>(krate)
            || report.check::<HUGE>(krate);
        report
    }

    /// What `item` has to do. `None` asks about a cycle that only libraries make.
    ///
    /// There is no report in an editor's analysis, where the macros number nothing.
    pub(super) const fn duty(report: Option<&Self>, item: Option<NodeRef>) -> Duty<'_> {
        let Some(report) = report else { return Duty::CheckAlone };
        let author = if let Some(item) = item { item.get().id } else { LIBRARIES };
        let mut at = 0;
        while at < report.count {
            let Blame { author: blamed, index, text: (start, end) } = report.blamed[at];
            if blamed == author {
                return Duty::Refuse(index, report.text.slice(start, end));
            }
            at += 1;
        }
        report.default
    }

    /// Fills in the report, or returns `false` if the graph does not fit in `N`.
    #[inline(never)]
    const fn check<const N: usize>(&mut self, krate: &'static Crate) -> bool {
        let mut graph = Graph::<N>::new();
        add_with_libraries(&mut graph, krate);
        graph.read_all();
        let written = graph.link_count;
        if graph.has_instances
            && !graph.overflowed
            && let Err(misfit) = graph.link_instances()
        {
            self.blame_misfit(&misfit, krate.key);
            return true;
        }
        if graph.overflowed {
            return false;
        }
        if let Some(components) = graph.components() {
            self.blame(&graph, &components, written, krate.key);
        } else if !graph.has_invalid_constraint {
            self.default = Duty::Nothing;
        }
        true
    }

    /// Blames the constraint if this crate declares it, and otherwise the instance that it does not suit.
    const fn blame_misfit(&mut self, misfit: &Misfit, own: u64) {
        let (author, index) = misfit.author;
        let (earlier, later) = (misfit.constraint.earlier.get(), misfit.constraint.later.get());
        let (author, index) = match own {
            _ if author.get().krate == own => (author.get().id, index),
            _ if earlier.krate == own => (earlier.id, WHOLE_INSTANCE),
            _ if later.krate == own => (later.id, WHOLE_INSTANCE),
            _ => (LIBRARIES, index),
        };
        self.text.append(misfit.message.as_str());
        self.blamed[0] = Blame { author, index, text: (0, self.text.len()) };
        self.count = 1;
    }

    /// Blames one link of each component: the first written of those that this crate declares.
    ///
    /// A component without such a link is blamed on [`LIBRARIES`] if several of them declare its
    /// links. If one library declares them all, that library's own check has reported it, unless
    /// the cycle needs an instance's links, which are those after the `written` ones.
    const fn blame<const N: usize>(
        &mut self,
        graph: &Graph<N>,
        components: &[usize; N],
        written: usize,
        own: u64,
    ) {
        let (mut chosen, mut is_reported) = ([0; N], [false; N]);
        let mut link = 1;
        while link <= graph.link_count {
            if let Some(component) = graph.component_of(link, components) {
                let author = graph.author(link);
                let best =
                    if chosen[component] == 0 { author } else { graph.author(chosen[component]) };
                let (krate, best_krate) = (author.get().krate, best.get().krate);
                is_reported[component] |= krate == own || krate != best_krate || link > written;
                if chosen[component] == 0
                    || krate == own && (best_krate != own || author.is_written_before(best))
                {
                    chosen[component] = link;
                }
            }
            link += 1;
        }
        let mut component = 1;
        while component <= graph.vertex_count
            && self.count < MAX_CYCLES
            && self.text.len() < MESSAGE
        {
            if is_reported[component] {
                let (link, start) = (chosen[component], self.text.len());
                self.text.append(graph.cycle_through::<MESSAGE>(link).as_str());
                let node = graph.author(link).get();
                self.blamed[self.count] = Blame {
                    author: if node.krate == own { node.id } else { LIBRARIES },
                    index: graph.links[link].index,
                    text: (start, self.text.len()),
                };
                self.count += 1;
            }
            component += 1;
        }
    }
}

/// Adds the entries of the crate, of its libraries, of theirs, and so on, reading each crate once.
const fn add_with_libraries<const N: usize>(graph: &mut Graph<N>, krate: &'static Crate) {
    let (mut crates, mut done, mut count) = ([krate; MAX_CRATES], 0, 1);
    while done < count {
        let mut entries = Entries::of(crates[done].root);
        while let (false, Some(entry)) = (graph.overflowed, entries.next()) {
            graph.vertex(entry);
        }
        let mut libraries = crates[done].libraries;
        while let [library, rest @ ..] = libraries {
            if let Some(library) = *library {
                let mut known = 0;
                while known < count && crates[known].key != library.key {
                    known += 1;
                }
                if known == count && count < MAX_CRATES {
                    crates[count] = library;
                    count += 1;
                }
            }
            libraries = rest;
        }
        done += 1;
    }
}
