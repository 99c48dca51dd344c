//! Modules depend one way, as `docs/architecture.md` draws them, and the core names no optional feature.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The modules of each line, from the top. A module is a path such as `ecs::world`.
type Layers = Vec<Vec<String>>;

/// Each optional feature but `serde` and `parallel`, and the only path under `runtime/src` that may name it.
const FEATURES: [(&str, &str); 12] = [
    ("bytemuck", "interop/bytemuck.rs"),
    ("netplay", "netplay"),
    ("inspector", "inspector"),
    ("mint", "interop/mint.rs"),
    ("physics2d", "physics/two"),
    ("physics3d", "physics/three"),
    ("portable-math", "game/transform/kernel"),
    ("prefab", "prefab"),
    ("replay", "replay"),
    ("server", "netplay"),
    ("tracing", "base/spans.rs"),
    ("webtransport", "netplay"),
];

/// One file of a crate.
struct Source {
    /// From the crate's `src`.
    path: PathBuf,
    /// Without its comments.
    code: String,
}

impl Source {
    fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        let code: Vec<_> =
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        Self { path: path.into(), code: code.join("\n") }
    }

    /// The path of its module from the crate's root.
    fn module(&self) -> Vec<&str> {
        let names = self.path.iter().map(|name| name.to_str().unwrap().trim_end_matches(".rs"));
        names.filter(|name| *name != "mod").collect()
    }

    /// Each path that begins with `crate::` or `super::`, from the crate's root.
    fn imports(&self) -> Vec<String> {
        let mut imports = Vec::new();
        for (at, _) in self.code.match_indices("crate::") {
            // A macro's `$crate` path is for its callers, and `pub(in …)` imports nothing.
            if !self.code[..at].ends_with('$') && !self.code[..at].ends_with("(in ") {
                imports.extend(expand(&self.code[at + "crate::".len()..]));
            }
        }
        // A `super` that is indented belongs to a module inside the file.
        for mut rest in format!("\n{}", self.code).split("\nuse ").skip(1) {
            let mut base = self.module();
            while let Some(further) = rest.strip_prefix("super::") {
                (rest, _) = (further, base.pop());
                if !rest.starts_with("super::") {
                    imports.extend(
                        expand(rest).iter().map(|path| [&base[..], &[path]].concat().join("::")),
                    );
                }
            }
        }
        imports
    }

    /// The names of its functions; with `on_central_types`, only those in an `impl World`, `App` or `AppBuilder`.
    fn functions(&self, on_central_types: bool) -> impl Iterator<Item = &str> {
        let blocks = self.code.split("\nimpl").filter(move |block| {
            !on_central_types
                || [" World {", " App {", " AppBuilder {"].iter().any(|it| block.starts_with(it))
        });
        let bodies =
            blocks.map(
                move |block| {
                    if on_central_types { block.split("\n}").next().unwrap() } else { block }
                },
            );
        bodies.flat_map(|body| body.split("fn ").skip(1).map(first_word))
    }
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn root_of(package: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(package).join("src")
}

/// The Rust files of a package, but for `lib.rs`.
fn sources(package: &str) -> Vec<Source> {
    let root = root_of(package);
    let rust = files(root.clone())
        .into_iter()
        .filter(|file| file.extension().is_some_and(|it| it == "rs"));
    let read = |file: PathBuf| {
        Source::new(file.strip_prefix(&root).unwrap(), &fs::read_to_string(&file).unwrap())
    };
    rust.map(read).filter(|source| source.path != Path::new("lib.rs")).collect()
}

fn drawn_layers() -> Layers {
    let page = include_str!("../docs/architecture.md");
    let diagram = page.split("```text").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let modules = diagram.trim().lines().map(|line| line.split("  ").next().unwrap());
    modules.map(|modules| modules.split(", ").map(|it| it.replace('/', "::")).collect()).collect()
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The paths that a use tree at the start of `text` stands for.
fn expand(text: &str) -> Vec<String> {
    let (text, word) = (text.trim_start(), first_word(text));
    if let Some(rest) = text[word.len()..].strip_prefix("::").filter(|_| !word.is_empty()) {
        let tails = expand(rest);
        let joined = tails.iter().map(|tail| format!("{word}::{tail}"));
        return if tails.is_empty() { vec![word.to_owned()] } else { joined.collect() };
    }
    let (mut paths, mut depth) = (Vec::from_iter((!word.is_empty()).then(|| word.to_owned())), 0);
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (c, depth) {
            (_, 0) => break,
            ('{' | ',', 1) => paths.extend(expand(&text[at + 1..])),
            _ => {}
        }
    }
    paths
}

/// The line of the diagram, and the module on it, that a path lies in.
fn place<'a>(layers: &'a Layers, path: &str) -> Option<(usize, &'a str)> {
    // `private` goes by `__private`, and its macros can be exported only at the root.
    let path = if path.starts_with("__") { "private::".to_owned() } else { format!("{path}::") };
    let modules =
        layers.iter().enumerate().flat_map(|(line, all)| all.iter().map(move |it| (line, &**it)));
    modules
        .filter(|(_, module)| path.starts_with(&format!("{module}::")))
        .max_by_key(|it| it.1.len())
}

/// Each source with its place. A `mod.rs` that only lists modules of the diagram has none.
fn placed<'a>(sources: &'a [Source], layers: &'a Layers) -> Vec<(&'a Source, (usize, &'a str))> {
    let with_place = |source: &'a Source| {
        let found = place(layers, &source.module().join("::"));
        let is_list = source.path.ends_with("mod.rs") && source.imports().is_empty();
        assert!(found.is_some() || is_list, "{} is not in the diagram", source.path.display());
        Some((source, found?))
    };
    sources.iter().filter_map(with_place).collect()
}

/// Each import that does not lead down. One of a name that the root re-exports hides its way.
fn wrong_imports(sources: &[Source], layers: &Layers) -> Vec<String> {
    let mut wrong = Vec::new();
    for (source, own) in placed(sources, layers) {
        for path in source.imports() {
            if place(layers, &path).is_none_or(|used| used != own && used.0 <= own.0) {
                wrong.push(format!("{} uses `{path}`", source.path.display()));
            }
        }
    }
    wrong
}

/// Each call of a method that only a module on a higher line adds to `World`, `App` or `AppBuilder`.
fn wrong_calls(sources: &[Source], layers: &Layers) -> Vec<String> {
    let (all, mut wrong) = (placed(sources, layers), Vec::new());
    for &(source, own) in &all {
        let (below, above): (Vec<_>, Vec<_>) =
            all.iter().partition(|(_, other)| *other == own || other.0 > own.0);
        let known: BTreeSet<_> =
            below.iter().flat_map(|(other, _)| other.functions(false)).collect();
        let added = above.iter().flat_map(|(other, _)| other.functions(true));
        for method in added.filter(|method| !known.contains(method)) {
            let calls = ["world", "app", "self"].map(|receiver| format!("{receiver}.{method}"));
            let is_called = |call: &String| {
                source.code.contains(&format!("{call}("))
                    || source.code.contains(&format!("{call}::<"))
            };
            if calls.iter().any(is_called) {
                wrong.push(format!("{} calls `{method}`", source.path.display()));
            }
        }
    }
    wrong
}

/// Each file that tests for a feature outside that feature's folder. What generated code calls may.
fn features_named_elsewhere(sources: &[Source]) -> Vec<String> {
    let mut wrong = Vec::new();
    for source in sources.iter().filter(|source| !source.path.starts_with("private")) {
        for (feature, home) in FEATURES {
            if source.code.contains(&format!("feature = \"{feature}\""))
                && !source.path.starts_with(home)
            {
                wrong.push(format!("{} names `{feature}`", source.path.display()));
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
    for file in files(root_of("runtime")) {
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
fn each_module_of_the_runtime_imports_and_calls_only_what_is_on_the_lines_below_it() {
    let (sources, layers) = (sources("runtime"), drawn_layers());
    assert_eq!(wrong_imports(&sources, &layers), [""; 0]);
    // The page gives the reason for these.
    let calls_of_saves =
        ["app/builder.rs calls `record_systems`", "app/mod.rs calls `record_startup_slots`"];
    let mut calls = wrong_calls(&sources, &layers);
    calls.sort();
    assert_eq!(calls, calls_of_saves);
}

#[test]
fn each_stage_of_the_macros_imports_only_from_the_earlier_ones() {
    let stages = ["expand", "valid", "ast", "attr", "compilation"].map(|it| vec![it.to_owned()]);
    assert_eq!(wrong_imports(&sources("macros"), &stages.into()), [""; 0]);
}

#[test]
fn a_diagram_drawn_upside_down_is_refused() {
    let (sources, layers) = (sources("runtime"), drawn_layers().into_iter().rev().collect());
    let wrong = wrong_imports(&sources, &layers);
    assert!(wrong.contains(&"game/state.rs uses `ecs::World`".to_owned()), "{wrong:?}");
}

#[test]
fn a_call_of_a_method_that_a_higher_module_adds_to_the_world_is_found() {
    let sources = [
        Source::new("high.rs", "\nimpl World {\n    fn teleport(&self) {}\n}"),
        Source::new("low.rs", "fn jump(world: &World) { world.teleport() }"),
    ];
    let layers = |names: [&str; 2]| names.map(|name| vec![name.to_owned()]).into();
    assert_eq!(wrong_calls(&sources, &layers(["high", "low"])), ["low.rs calls `teleport`"]);
    assert_eq!(wrong_calls(&sources, &layers(["low", "high"])), [""; 0]);
}

#[test]
fn an_import_is_found_however_it_is_written() {
    let text = "use super::super::a::B;\nuse super::own;\n/// crate::doc\n\
                use crate::{b::{C, D},\n  c,\n};\nfn f() { crate::d::e(1, x); }";
    let mut imports = Source::new("top/folder/file.rs", text).imports();
    imports.sort();
    assert_eq!(imports, ["b::C", "b::D", "c", "d::e", "top::a::B", "top::folder::own"]);
}

/// A feature's module is above the core in the diagram, so no path can name it either.
#[test]
fn no_file_outside_a_features_folder_names_that_feature() {
    assert_eq!(features_named_elsewhere(&sources("runtime")), [""; 0]);

    let stray = |path| [Source::new(path, "#[cfg(feature = \"replay\")]\nstruct Recorder;")];
    assert_eq!(features_named_elsewhere(&stray("app/mod.rs")), ["app/mod.rs names `replay`"]);
    assert_eq!(features_named_elsewhere(&stray("replay/mod.rs")), [""; 0]);
}

#[test]
fn every_feature_has_a_folder_or_is_exempt() {
    let manifest = include_str!("../runtime/Cargo.toml");
    let section =
        manifest.split("[features]").nth(1).and_then(|rest| rest.split("\n[").next()).unwrap();
    let declared: BTreeSet<_> =
        section.lines().filter_map(|line| Some(line.split_once(" = [")?.0)).collect();
    let exempt = ["default", "inventory-cap", "parallel", "serde"];
    assert_eq!(declared, FEATURES.iter().map(|it| it.0).chain(exempt).collect());
}

#[test]
fn the_top_of_the_runtime_can_be_taken_in_at_a_glance() {
    assert!(fs::read_dir(root_of("runtime")).unwrap().count() <= 22);
}
