//! Prints the steps of each phase as an indented tree.

use std::fmt::{self, Formatter};

use super::ambiguity;
use super::label::{location, title};
use crate::ecs::Definition;
use crate::order::{NodeRef, Phase, Rhythm};
use crate::schedule::forest::Forest;
use crate::schedule::task::{Runnable, Task, Work};
use crate::schedule::{Executor, Plan, PlanStep};

pub(super) fn write(
    f: &mut Formatter<'_>,
    plan: &Plan,
    executor: Option<&Executor>,
) -> fmt::Result {
    let mut rowless = Vec::new();
    for phase in executor.iter().flat_map(|executor| &executor.phases) {
        find_rowless(phase, &mut rowless);
    }
    for phase in
        Phase::ALL.into_iter().filter(|&phase| plan.steps(phase) != [PlanStep::ApplyCommands])
    {
        writeln!(f, "{}", title(phase.node()))?;
        write_steps(f, &plan.forest, &rowless, plan.steps(phase), 1)?;
    }
    if !plan.forest.without_instances.is_empty() {
        writeln!(f, "Generic systems that run nothing")?;
    }
    for &node in &plan.forest.without_instances {
        writeln!(
            f,
            "  {} ({}): no instance; make one with `instantiate!`",
            node.name(),
            location(node)
        )?;
    }
    let ambiguities = ambiguity::find(&plan.forest);
    if !ambiguities.is_empty() {
        writeln!(f, "Ambiguities")?;
    }
    ambiguities.iter().try_for_each(|ambiguity| writeln!(f, "  {ambiguity}"))
}

/// Adds the systems within `item` that have never had a row.
fn find_rowless(item: &Runnable, found: &mut Vec<NodeRef>) {
    match &item.work {
        Work::System(system, _) if system.has_never_had_a_row() => found.push(item.node),
        Work::Group(tasks) => {
            for task in tasks {
                if let Task::Run(child) = task {
                    find_rowless(child, found);
                }
            }
        }
        _ => {}
    }
}

fn write_steps(
    f: &mut Formatter<'_>,
    forest: &Forest,
    rowless: &[NodeRef],
    steps: &[PlanStep],
    depth: usize,
) -> fmt::Result {
    for step in steps {
        f.write_str(&"  ".repeat(depth))?;
        match step {
            PlanStep::System(node) => write_item(f, forest, rowless, *node)?,
            PlanStep::Group(node, steps) => {
                write_item(f, forest, rowless, *node)?;
                write_steps(f, forest, rowless, steps, depth + 1)?;
            }
            PlanStep::ApplyCommands => writeln!(f, "-- commands apply")?,
        }
    }
    Ok(())
}

fn write_item(
    f: &mut Formatter<'_>,
    forest: &Forest,
    rowless: &[NodeRef],
    node: NodeRef,
) -> fmt::Result {
    let mut notes = Vec::new();
    let Rhythm { every, offset } = node.rhythm();
    for (argument, count, default) in
        [("every", every, 1), ("offset", offset, 0), ("repeat", node.repeats(), 1)]
    {
        if count != default {
            notes.push(format!("{argument} {count}"));
        }
    }
    for argument in ["with", "without", "added", "changed", "filter"] {
        let filters =
            Definition::of(node).signature.filters.iter().filter(|it| it.argument == argument);
        let types: Vec<_> = filters
            .map(|it| it.component.map_or(it.spelled.to_owned(), |data| data.info.present_name()))
            .collect();
        if !types.is_empty() {
            notes.push(format!("{argument} {}", types.join(", ")));
        }
    }
    if let Some(item) = forest.find(node).map(|id| &forest[id]) {
        let reads: Vec<_> = item.access.reads().collect();
        for (verb, types) in [("reads", reads), ("writes", item.access.writes().collect())] {
            if !types.is_empty() {
                notes.push(format!("{verb} {}", types.join(", ")));
            }
        }
        notes.extend(item.access.is_exclusive().then(|| "writes World".to_owned()));
        notes.extend(item.commands.then(|| "issues commands".to_owned()));
    }
    notes.extend(rowless.contains(&node).then(|| "HAS NEVER HAD A ROW".to_owned()));
    let colon = if notes.is_empty() { "" } else { ": " };
    writeln!(f, "{} ({}){colon}{}", node.name(), location(node), notes.join("; "))
}
