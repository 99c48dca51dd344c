//! Runs the compiler's checks and the sort on programs that are built at run time.

mod cases;
mod large;
mod model;
mod random;

use model::{PHASES, Place, Program};

use super::{Entry, Plan, PlanStep};
use crate::ecs::SystemAccess;
use crate::order::numbering::{Crate, Page};
use crate::order::{CrateReport, Node, NodeRef, Phase, Site, Verdict};

const REAL_PHASES: [Phase; PHASES.len()] = [Phase::FixedStep, Phase::Physics, Phase::Update];

/// A program's nodes, by the index of their items.
struct Linked(Vec<NodeRef>);

impl Linked {
    fn new(program: &Program) -> Self {
        let phases = REAL_PHASES.map(Phase::node);
        let nodes = NodeRef::tie(program.declared().len(), |at, nodes| {
            let find = |&index: &usize| {
                phases.get(index).copied().unwrap_or_else(|| nodes[index - phases.len()])
            };
            let list = |indices: &[usize]| &*indices.iter().map(find).collect::<Vec<_>>().leak();
            let index = at + phases.len();
            let item = &program.0[index];
            let name = format!("i{index}").leak();
            let site = Site::new(name, "game", "game.rs", index.try_into().unwrap(), 1, 0);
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

    /// Asserts that the compiler gives one error, and returns it.
    #[track_caller]
    fn the_compile_error(&self) -> String {
        let mut errors = compile_errors(self.declared());
        assert_eq!(errors.len(), 1, "{errors:?}");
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

/// What the compiler says of the constraints in a crate of these items.
fn compile_errors(items: &[NodeRef]) -> Vec<String> {
    let entries = &*items.iter().copied().map(Some).collect::<Vec<_>>().leak();
    with_large_stack(move || {
        let root = Some(&*Box::leak(Box::new(Page { entries, children: [None; 2] })));
        let report = CrateReport::of(Box::leak(Box::new(Crate { key: 0, root, libraries: &[] })));
        let error = |&item| Some(Verdict::of(item, Some(&report)).error()?.1.to_owned());
        entries.iter().flatten().filter_map(error).collect()
    })
}

/// The systems by the index of their items, and `None` wherever commands apply.
fn flatten(steps: &[PlanStep]) -> Vec<Option<usize>> {
    let flat = |step: &PlanStep| match step {
        PlanStep::System(node) => vec![Some(node.site().line as usize)],
        PlanStep::Group(_, steps) => flatten(steps),
        PlanStep::ApplyCommands => vec![None],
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
fn with_large_stack<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    std::thread::Builder::new().stack_size(64 << 20).spawn(work).unwrap().join().unwrap()
}
