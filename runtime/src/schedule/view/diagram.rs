//! Draws phases and groups as boxes, systems as numbered nodes, and constraints as arrows.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use super::title;
use crate::order::Phase;
use crate::schedule::forest::{Forest, Id};

/// What both languages draw. A part is named by its id, since two systems may share a name.
enum Part {
    Open(Id, &'static str),
    System(Id, String),
    Close,
    Constraint(Id, Id),
    NextPhase(Id, Id),
}

/// Each part, with how deeply it is nested.
fn parts(forest: &Forest) -> Vec<(usize, Part)> {
    let in_use = |&phase: &Id| forest[phase].children.iter().any(|&child| forest[child].kept);
    let mut phases: Vec<_> = Phase::ALL.into_iter().map(Id::from).filter(in_use).collect();
    let mut parts = Vec::new();
    for &phase in &phases {
        add_box(forest, phase, 1, &mut 0, &mut parts);
    }

    let edges =
        forest.ids().flat_map(|from| forest[from].later.iter().map(move |&(to, _)| (from, to)));
    let edges: BTreeSet<_> =
        edges.filter(|&(from, to)| forest[from].kept && forest[to].kept).collect();
    parts.extend(edges.into_iter().map(|(from, to)| (1, Part::Constraint(from, to))));

    phases.retain(|&phase| phase != Phase::Transition.into());
    parts.extend(phases.windows(2).map(|pair| (1, Part::NextPhase(pair[0], pair[1]))));
    parts
}

fn add_box(
    forest: &Forest,
    group: Id,
    depth: usize,
    count: &mut usize,
    parts: &mut Vec<(usize, Part)>,
) {
    parts.push((depth, Part::Open(group, title(forest[group].node))));
    for &child in forest[group].children.iter().filter(|&&child| forest[child].kept) {
        let node = forest[child].node;
        if node.is_system() {
            *count += 1;
            parts.push((depth + 1, Part::System(child, format!("{count}: {}", node.name()))));
        } else {
            add_box(forest, child, depth + 1, count, parts);
        }
    }
    parts.push((depth, Part::Close));
}

pub(super) struct Graphviz<'a>(pub(super) &'a Forest);

impl Graphviz<'_> {
    /// DOT joins nodes only, so an arrow to a box aims at a hidden point and stops at the border.
    fn arrow(&self, f: &mut Formatter<'_>, from: Id, to: Id, style: &str) -> fmt::Result {
        write!(f, "n{} -> n{} [style={style}", from.0, to.0)?;
        for (end, Id(id)) in [("ltail", from), ("lhead", to)] {
            if !self.0[Id(id)].node.is_system() {
                write!(f, ", {end}=cluster{id}")?;
            }
        }
        writeln!(f, "]")
    }
}

impl Display for Graphviz<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph schedule {{\n  compound=true\n  node [shape=box, style=rounded]")?;
        for (depth, part) in parts(self.0) {
            let indent = "  ".repeat(depth);
            f.write_str(&indent)?;
            match part {
                Part::Open(Id(id), label) => {
                    writeln!(f, "subgraph cluster{id} {{\n{indent}  label=\"{label}\"")?;
                    writeln!(f, "{indent}  n{id} [shape=point, style=invis]")?;
                }
                Part::System(Id(id), label) => writeln!(f, "n{id} [label=\"{label}\"]")?,
                Part::Close => writeln!(f, "}}")?,
                Part::Constraint(from, to) => self.arrow(f, from, to, "solid")?,
                Part::NextPhase(from, to) => self.arrow(f, from, to, "dashed")?,
            }
        }
        writeln!(f, "}}")
    }
}

pub(super) struct Mermaid<'a>(pub(super) &'a Forest);

impl Display for Mermaid<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "flowchart TB")?;
        for (depth, part) in parts(self.0) {
            f.write_str(&"  ".repeat(depth))?;
            match part {
                Part::Open(Id(id), label) => writeln!(f, "subgraph n{id} [\"{label}\"]"),
                Part::System(Id(id), label) => writeln!(f, "n{id}(\"{label}\")"),
                Part::Close => writeln!(f, "end"),
                Part::Constraint(Id(from), Id(to)) => writeln!(f, "n{from} --> n{to}"),
                Part::NextPhase(Id(from), Id(to)) => writeln!(f, "n{from} -.-> n{to}"),
            }?;
        }
        Ok(())
    }
}
