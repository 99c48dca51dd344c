//! Runs the compiler's checks and the sort on programs that are built at run time.

mod cases;
mod large;
mod model;
mod random;

use model::{PHASES, Place, Program};

use super::{Entry, Plan, Step};
use crate::access::SystemAccess;
use crate::order::{Node, NodeRef, Phase, Site, unreported_cycle, wrong_constraint};

const REAL_PHASES: [Phase; PHASES.len()] = [Phase::FixedStep, Phase::Physics, Phase::Update];

/// A program's nodes, by the index of their items.
struct Linked(Vec<NodeRef>);

impl Linked {
    /// Ranks are hashed from the sites, so another `module` draws them anew.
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
            let site = Site::new(name, module, "game.rs", index.try_into().unwrap(), 1);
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
