//! Modules depend one way, as `docs/architecture.md` draws them.

use std::fs;
use std::path::{Path, PathBuf};

/// The modules of each line, from the top.
type Layers = Vec<Vec<&'static str>>;

fn drawn_layers() -> Layers {
    let page = include_str!("../docs/architecture.md");
    let diagram = page.split("```text").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let modules = diagram.trim().lines().map(|line| line.split("  ").next().unwrap());
    modules.map(|modules| modules.split(", ").collect()).collect()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The first name of a path, or of each path in its braces.
fn heads(path: &str) -> Vec<&str> {
    let (mut heads, mut depth) = (Vec::new(), 0);
    for (at, c) in path.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (c, depth) {
            (_, 0) => break,
            ('{' | ',', 1) => heads.push(first_word(&path[at + 1..])),
            _ => {}
        }
    }
    heads.push(first_word(path));
    heads.retain(|head| !head.is_empty());
    heads
}

/// What the code of a module, `depth` levels down, takes from the crate's root.
fn imports(source: &str, depth: usize) -> Vec<String> {
    let code: Vec<_> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let climb = format!("\nuse {}", "super::".repeat(depth));
    let code = format!("\n{}", code.join("\n")).replace(&climb, "\nuse crate::");
    code.split("crate::").skip(1).flat_map(heads).map(str::to_owned).collect()
}

/// Each import that does not lead down. One of a name that the root re-exports hides its way.
fn wrong_imports(folder: &str, layers: &Layers) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let line_of = |module: &str| layers.iter().position(|line| line.contains(&module));
    let mut wrong = Vec::new();
    for file in files(root.clone()).into_iter().filter(|file| *file != root.join("lib.rs")) {
        let path = file.strip_prefix(&root).unwrap();
        let module = first_word(path.to_str().unwrap());
        let own = line_of(module).unwrap_or_else(|| panic!("`{module}` is not in the diagram"));
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        for used in imports(&fs::read_to_string(&file).unwrap(), depth) {
            // `private` goes by `__private`, and its macros can be exported only at the root.
            let used = if used.starts_with("__") { "private" } else { &used };
            if used != module && line_of(used).is_none_or(|line| line <= own) {
                wrong.push(format!("{} uses `{used}`", path.display()));
            }
        }
    }
    wrong
}

#[test]
fn each_module_of_the_runtime_imports_only_from_the_lines_below_it() {
    assert_eq!(wrong_imports("runtime/src", &drawn_layers()), [""; 0]);
}

#[test]
fn each_stage_of_the_macros_imports_only_from_the_earlier_ones() {
    let stages = ["expand", "valid", "ast", "attr"].map(|stage| vec![stage]);
    assert_eq!(wrong_imports("macros/src", &stages.into()), [""; 0]);
}

#[test]
fn a_diagram_drawn_upside_down_is_refused() {
    let wrong = wrong_imports("runtime/src", &drawn_layers().into_iter().rev().collect());
    assert!(wrong.contains(&"state.rs uses `world`".to_owned()), "{wrong:?}");
}

#[test]
fn an_import_is_found_however_it_is_written() {
    let source = "use super::super::a::B;\nuse super::own;\n/// crate::doc\n\
                  use crate::{b::{C, D},\n  c,\n};\nfn f() { crate::d::e(1, x); }";
    assert_eq!(imports(source, 2), ["a", "b", "c", "d"]);
}
