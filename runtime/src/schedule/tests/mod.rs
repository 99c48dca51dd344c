//! Runs the compiler's checks and the sort on programs that are built at run time.

mod cases;
mod large;
mod model;
mod random;

use model::{PHASES, Place, Program};

use super::{Entry, Plan, Step};
use crate::access::SystemAccess;
use crate::order::numbering::{Crate, Page};
use crate::order::{
    Node, NodeRef, Phase, Report, Site, Verdict, unreported_cycle, wrong_constraint,
};

const REAL_PHASES: [Phase; PHASES.len()] = [Phase::FixedStep, Phase::Physics, Phase::Update];

/// A program's nodes, by the index of their items.
struct Linked(Vec<NodeRef>);

impl Linked {
    /// The priorities of the items' searches are hashed from the sites, so another `module` draws them anew.
    fn new(program: &Program, module: &str) -> Self {
        let module = &*module.to_owned().leak();
        let phases = REAL_PHASES.map(Phase::node);
        let nodes = NodeRef::tie(program.declared().len(), |at, nodes| {
            let find = |&index: &usize| {
                phases.get(index).copied().unwrap_or_else(|| nodes[index - phases.len()])
            };
            let list = |indices: &[usize]| &*indices.iter().map(find).collect::<Vec<_>>().leak();
            let index = at + phases.len();
            let item = &program.0[index];
            let name = format!("i{index}").leak();
            let site = Site::new(name, module, "game.rs", index.try_into().unwrap(), 1, 0);
            let site = Box::leak(Box::new(site));
            let declare = if item.is_system { Node::system } else { Node::group };
            let node = declare(site, find(&item.parent.unwrap()));
            let node = node.before(list(&item.before)).after(list(&item.after));
            match item.place {
                Place::First => node.first(),
                Place::Plain => node,
                Place::Last => node.last(),
            }
        });
        Self(phases.into_iter().chain(nodes).collect())
    }

    fn declared(&self) -> &[NodeRef] {
        &self.0[PHASES.len()..]
    }

    /// What the checks of the single items report.
    fn compile_errors(&self) -> Vec<String> {
        let mistakes = self.declared().iter().filter_map(|&item| wrong_constraint(item));
        mistakes.map(|(_, mistake)| mistake.to_string()).collect()
    }

    /// What a `check_order!` of everything adds to those.
    fn listed_error(&self) -> Option<String> {
        unreported_cycle(self.declared()).err().map(|mistake| mistake.to_string())
    }

    /// The errors and the number of warnings when the crate is checked as a whole.
    fn check_crate(&self, strict: bool) -> (Vec<String>, usize) {
        let entries = self.declared().iter().copied().map(Some).collect::<Vec<_>>().leak();
        let root = Some(&*Box::leak(Box::new(Page { entries, children: [None; 2] })));
        let report =
            Report::of(Box::leak(Box::new(Crate { key: 0, root, libraries: &[] })), strict);
        let error = |&item| Some(Verdict::of(item, Some(&report)).error()?.1.to_owned());
        let warns = |item: &&NodeRef| Report::warns(Some(&report), Some(**item));
        (
            self.declared().iter().filter_map(error).collect(),
            self.declared().iter().filter(warns).count(),
        )
    }

    /// Asserts what a program with one wrong constraint gets, and returns the error of `strict`.
    #[track_caller]
    fn assert_one_mistake_is_reported(&self) -> String {
        let searched = self.compile_errors();
        let warnings = usize::from(searched.is_empty());
        assert_eq!(self.check_crate(false), (searched, warnings), "without `strict`");
        let (mut errors, warnings) = self.check_crate(true);
        assert_eq!((errors.len(), warnings), (1, 0), "with `strict`: {errors:?}");
        errors.remove(0)
    }

    fn entries(&self) -> Vec<Entry> {
        let access = SystemAccess::default;
        let entry = |&node| Entry { node, selected: true, commands: false, access: access() };
        self.declared().iter().map(entry).collect()
    }

    fn plan(&self) -> Result<Plan, String> {
        Plan::new(self.entries(), &[])
    }
}

/// The systems by the index of their items, and `None` wherever commands apply.
fn flatten(steps: &[Step]) -> Vec<Option<usize>> {
    let flat = |step: &Step| match step {
        Step::System(node) => vec![Some(node.site().line as usize)],
        Step::Group(_, steps) => flatten(steps),
        Step::ApplyCommands => vec![None],
    };
    steps.iter().flat_map(flat).collect()
}

fn frame(plan: &Plan) -> Vec<Option<usize>> {
    let mut steps: Vec<_> =
        REAL_PHASES.iter().flat_map(|&phase| flatten(plan.steps(phase))).collect();
    steps.dedup();
    steps
}

/// The checks keep their arrays on the stack, which is no matter in the compiler.
fn with_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}
