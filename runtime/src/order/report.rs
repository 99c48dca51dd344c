//! The check of a whole crate, which finds every cycle in linear time.
//!
//! It runs once, on the graph of the crate's constraints and its libraries'. For each strongly
//! connected component it blames one constraint. The item that declares that constraint then reads
//! the report and gives the error or the warning, so that it points at the right line.

use super::cycle::{SMALL, WHOLE, any_search_finds_cycle, unreported_cycle};
use super::graph::Graph;
use super::instances::Misfit;
use super::node::NodeRef;
use super::numbering::{Crate, Entries};
use crate::message::Message;

/// The capacity of the last attempt. A larger graph is left to each item's own search.
const HUGE: usize = 1 << 20;
/// The most crates whose entries are read.
const MAX_CRATES: usize = 256;
/// Further cycles are reported once some of these are removed.
const MAX_CYCLES: usize = 256;
/// The bytes for one cycle's message, which is enough for some 3,000 constraints.
const MESSAGE: usize = 1 << 18;

/// Whether a cycle is always an error. `exempt` is for a crate that must compile as it would without
/// the feature, which some other crate of the build may have turned on.
pub const fn is_strict(exempt: bool) -> bool {
    cfg!(feature = "strict") && !exempt
}

/// What the check of the crate leaves for one item to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Duty<'a> {
    /// Nothing, since every constraint holds.
    Nothing,
    /// To search for a cycle through its own constraints. Without `strict`, that search decides which
    /// cycles are errors. It also stands in where the crate was not checked.
    Search,
    /// To search, and to warn of a cycle that no search finds.
    SearchAndWarn,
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
pub struct Report {
    /// The duty of each item that is not blamed.
    default: Duty<'static>,
    blamed: [Blame; MAX_CYCLES],
    count: usize,
    text: Message<{ 2 * MESSAGE }>,
}

impl Report {
    /// Checks the crate, in the smallest graph that holds it.
    pub const fn of(krate: &'static Crate, strict: bool) -> Self {
        let blamed = [Blame { author: LIBRARIES, index: 0, text: (0, 0) }; MAX_CYCLES];
        let mut report = Self { default: Duty::Search, blamed, count: 0, text: Message::empty() };
        _ = report.check::<SMALL>(krate, strict)
            || report.check::<WHOLE>(krate, strict)
            || report.check::<HUGE>(krate, strict);
        report
    }

    /// Whether `item` gives the warning. `None` asks about a cycle that only libraries make.
    pub const fn warns(report: Option<&Self>, item: Option<NodeRef>) -> bool {
        matches!(Self::duty(report, item), Duty::SearchAndWarn)
    }

    pub(super) const fn duty(report: Option<&Self>, item: Option<NodeRef>) -> Duty<'_> {
        let Some(report) = report else { return Duty::Search };
        let author = if let Some(item) = item { item.get().id } else { LIBRARIES };
        let mut at = 0;
        while at < report.count {
            let Blame { author: blamed, index, text: (start, end) } = report.blamed[at];
            match (blamed == author, report.default) {
                (true, Duty::Search) => return Duty::SearchAndWarn,
                (true, _) => return Duty::Refuse(index, report.text.slice(start, end)),
                (false, _) => at += 1,
            }
        }
        report.default
    }

    /// Whether a `check_order!` can have something to add: the crate has a cycle that is no error
    /// yet, or was not checked.
    pub(super) const fn leaves_cycles(report: Option<&Self>) -> bool {
        matches!(
            report,
            None | Some(
                Self { default: Duty::Search, .. }
                    | Self { default: Duty::CheckAlone, count: 0, .. }
            )
        )
    }

    /// Fills in the report, or returns `false` if the graph does not fit in `N`.
    #[inline(never)]
    const fn check<const N: usize>(&mut self, krate: &'static Crate, strict: bool) -> bool {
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
        // The first release has no generic systems, so a cycle through an instance is always an error.
        let (components, mut strict, mut link) = (graph.components(), strict, written + 1);
        while let (true, Some(components)) = (link <= graph.link_count, &components) {
            strict |= graph.component_of(link, components).is_some();
            link += 1;
        }
        self.default = match (components, strict) {
            (None, _) if graph.invalid.is_none() => Duty::Nothing,
            (Some(components), true) => {
                self.blame(&graph, &components, written, krate.key, true);
                Duty::CheckAlone
            }
            (None, true) => Duty::CheckAlone,
            // A warning beside an error would report one cycle twice.
            (Some(components), false) if !has_error(&graph, &components, krate) => {
                self.blame(&graph, &components, written, krate.key, false);
                Duty::Search
            }
            (_, false) => Duty::Search,
        };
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
        (self.count, self.default) = (1, Duty::CheckAlone);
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
        with_text: bool,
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
                if with_text {
                    self.text.append(graph.cycle_through::<MESSAGE>(link).as_str());
                }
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
            match entry.list() {
                Some(items) => graph.add_all(items),
                None => _ = graph.vertex(entry),
            }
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

/// Whether an item's own search, or a `check_order!`, gives an error for some cycle of the crate.
const fn has_error<const N: usize>(
    graph: &Graph<N>,
    components: &[usize; N],
    krate: &Crate,
) -> bool {
    let mut entries = Entries::of(krate.root);
    while let Some(entry) = entries.next() {
        if let Some(items) = entry.list()
            && unreported_cycle(items).is_err()
        {
            return true;
        }
    }
    any_search_finds_cycle(graph, components)
}
