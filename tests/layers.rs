//! Modules depend one way, as `docs/architecture.md` draws them.

use std::collections::{BTreeMap, BTreeSet};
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

/// The words of each statement that begins with `prefix`, after that prefix.
fn statements<'a>(source: &'a str, prefix: &str) -> Vec<Vec<&'a str>> {
    let words = |rest: &'a str| {
        let statement = rest.split(';').next().unwrap();
        statement
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|w| !w.is_empty())
            .collect()
    };
    source.split(prefix).skip(1).map(words).collect()
}

/// The files of one folder that import each other, directly or through a name that `mod.rs`
/// re-exports. `sources` has the text of each file, by the name of its module.
fn mutual_imports(sources: &BTreeMap<String, String>) -> Vec<(String, String)> {
    let mut home: BTreeMap<&str, &str> = sources.keys().map(|name| (&**name, &**name)).collect();
    for words in statements(sources.get("mod").map_or("", String::as_str), "use ") {
        if let [module, names @ ..] = words.strip_prefix(&["self"]).unwrap_or(&words)
            && sources.contains_key(*module)
        {
            home.extend(names.iter().map(|name| (*name, *module)));
        }
    }
    let imports = |file: &str| -> BTreeSet<&str> {
        let words = statements(&sources[file], "\nuse super::").into_iter().flatten();
        words.filter_map(|word| home.get(word).copied()).collect()
    };
    let pairs = sources.keys().flat_map(|a| imports(a).into_iter().map(move |b| (a.as_str(), b)));
    let mutual = pairs.filter(|&(a, b)| a < b && imports(b).contains(a));
    mutual.map(|(a, b)| (a.to_owned(), b.to_owned())).collect()
}

#[test]
fn no_two_files_of_the_runtime_import_each_other() {
    let mut folders = BTreeMap::<_, BTreeMap<_, _>>::new();
    for file in files(Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime/src")) {
        let module = file.file_stem().unwrap().to_str().unwrap().to_owned();
        let folder = folders.entry(file.parent().unwrap().to_owned()).or_default();
        folder.insert(module, fs::read_to_string(&file).unwrap());
    }
    assert_eq!(folders.values().flat_map(mutual_imports).collect::<Vec<_>>(), []);
}

#[test]
fn two_files_that_import_each_other_through_a_re_export_are_found() {
    let sources =
        [("mod", "pub use a::{A, B};"), ("a", "\nuse super::b::C;"), ("b", "\nuse super::B;")];
    let sources = sources.map(|(name, text)| (name.to_owned(), text.to_owned()));
    assert_eq!(mutual_imports(&sources.into()), [("a".to_owned(), "b".to_owned())]);
}

#[test]
fn each_module_of_the_runtime_imports_only_from_the_lines_below_it() {
    assert_eq!(wrong_imports("runtime/src", &drawn_layers()), [""; 0]);
}

#[test]
fn each_stage_of_the_macros_imports_only_from_the_earlier_ones() {
    let stages = ["expand", "valid", "ast", "attr", "compilation"].map(|stage| vec![stage]);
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
