//! Reads the wrong programs of `docs/errors.md`. As doctests they would pass on any error at all.

use crate::case::Case;

const PAGE: &str = include_str!("../../../docs/errors.md");

/// Each `compile_fail` block, with the `text` block after it as the message.
pub fn cases() -> Vec<Case> {
    let blocks: Vec<_> = PAGE.split("```").skip(1).step_by(2).collect();
    let wrong =
        blocks.iter().enumerate().filter(|(_, block)| block.starts_with("rust,compile_fail"));
    let cases = wrong.map(|(index, block)| {
        let message = blocks[index + 1].strip_prefix("text").expect("its message comes next");
        let lines = block.lines().skip(1);
        let program = lines.chain(["fn main() {}"]).collect::<Vec<_>>().join("\n");
        Case {
            name: format!("errors.md/block-{index}"),
            line: program.lines().position(|line| line.ends_with("// here")).map(|at| at + 1),
            phrases: message.lines().filter_map(phrase).collect(),
            program,
        }
    });
    cases.collect()
}

/// A line of a message, less the places that it names. One that begins with `error` is the
/// compiler's own, which another version may reword.
fn phrase(line: &str) -> Option<String> {
    let ours = !line.starts_with("error");
    ours.then(|| line.split(" (src/").next().unwrap_or(line).trim().to_owned())
}
