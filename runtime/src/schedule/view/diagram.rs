//! Draws phases and groups as boxes, systems as numbered nodes, and constraints as arrows.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display, Formatter};

use super::label::title;
use crate::order::Phase;
use crate::schedule::forest::{Forest, Id};

/// A box or a node. It is known by a number, since two systems may share a name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    number: usize,
    is_box: bool,
}

enum Part {
    Open(usize, &'static str),
    System(usize, String),
    Close,
    Constraint(Shape, Shape),
    NextPhase(Shape, Shape),
}

/// The content of the diagram, which Graphviz and Mermaid each print in their own syntax.
#[derive(Default)]
pub(super) struct Diagram {
    /// The lines to print, each with its depth of nesting.
    parts: Vec<(usize, Part)>,
    shapes: HashMap<Id, Shape>,
}

impl Diagram {
    pub(super) fn of(forest: &Forest) -> Self {
        let in_use = |&phase: &Id| forest[phase].children.iter().any(|&child| forest[child].kept);
        let mut phases: Vec<_> = Phase::ALL.into_iter().map(Id::from).filter(in_use).collect();
        let mut diagram = Self::default();
        for &phase in &phases {
            diagram.add(forest, phase, 1, &mut 0);
        }

        let Self { parts, shapes } = &mut diagram;
        let mut arrows = BTreeSet::new();
        for (&id, &from) in &*shapes {
            let drawn = forest[id].later.iter().filter_map(|(later, _)| shapes.get(later));
            arrows.extend(drawn.map(|&to| (from, to)));
        }
        parts.extend(arrows.into_iter().map(|(from, to)| (1, Part::Constraint(from, to))));

        phases.retain(|&phase| phase != Phase::Transition.into());
        let next = |pair: &[Id]| (1, Part::NextPhase(shapes[&pair[0]], shapes[&pair[1]]));
        parts.extend(phases.windows(2).map(next));
        diagram
    }

    /// Adds an item and all that it contains. `systems` counts the phase's systems so far, to number
    /// them in running order.
    fn add(&mut self, forest: &Forest, id: Id, depth: usize, systems: &mut usize) {
        let (node, number) = (forest[id].node, self.shapes.len());
        self.shapes.insert(id, Shape { number, is_box: !node.is_system() });
        if node.is_system() {
            *systems += 1;
            self.parts.push((depth, Part::System(number, format!("{systems}: {}", node.name()))));
            return;
        }
        self.parts.push((depth, Part::Open(number, title(node))));
        for &child in forest[id].children.iter().filter(|&&child| forest[child].kept) {
            self.add(forest, child, depth + 1, systems);
        }
        self.parts.push((depth, Part::Close));
    }
}

pub(super) struct Graphviz(pub(super) Diagram);

/// DOT joins nodes only, so an arrow to a box aims at a hidden point and stops at the border.
fn dot_arrow(f: &mut Formatter<'_>, from: Shape, to: Shape, style: &str) -> fmt::Result {
    write!(f, "n{} -> n{} [style={style}", from.number, to.number)?;
    for (end, shape) in [("ltail", from), ("lhead", to)] {
        if shape.is_box {
            write!(f, ", {end}=cluster{}", shape.number)?;
        }
    }
    writeln!(f, "]")
}

impl Display for Graphviz {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph schedule {{\n  compound=true\n  node [shape=box, style=rounded]")?;
        for (depth, part) in &self.0.parts {
            let indent = "  ".repeat(*depth);
            f.write_str(&indent)?;
            match part {
                Part::Open(number, label) => {
                    writeln!(f, "subgraph cluster{number} {{\n{indent}  label=\"{label}\"")?;
                    writeln!(f, "{indent}  n{number} [shape=point, style=invis]")
                }
                Part::System(number, label) => writeln!(f, "n{number} [label=\"{label}\"]"),
                Part::Close => writeln!(f, "}}"),
                Part::Constraint(from, to) => dot_arrow(f, *from, *to, "solid"),
                Part::NextPhase(from, to) => dot_arrow(f, *from, *to, "dashed"),
            }?;
        }
        writeln!(f, "}}")
    }
}

pub(super) struct Mermaid(pub(super) Diagram);

impl Display for Mermaid {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "flowchart TB")?;
        for (depth, part) in &self.0.parts {
            f.write_str(&"  ".repeat(*depth))?;
            match part {
                Part::Open(number, label) => writeln!(f, "subgraph n{number} [\"{label}\"]"),
                Part::System(number, label) => writeln!(f, "n{number}(\"{label}\")"),
                Part::Close => writeln!(f, "end"),
                Part::Constraint(from, to) => writeln!(f, "n{} --> n{}", from.number, to.number),
                Part::NextPhase(from, to) => writeln!(f, "n{} -.-> n{}", from.number, to.number),
            }?;
        }
        Ok(())
    }
}
