//! All that the macros know beyond their input: which crate is being compiled, and a counter.
//!
//! The check of a whole crate needs both (see `runtime/src/order/numbering.rs`). The compiler runs
//! one process for each crate, and expands each macro call once, in a fixed order. An editor does
//! neither, so there nothing is counted, and no cycle is looked for.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::{env, fs};

use proc_macro2::Span;

/// One run of the compiler.
#[derive(Debug, Default)]
pub struct Compilation {
    /// Differs between any two crates of a build, and is never 0.
    pub key: u64,
    /// Whether an earlier macro call has used it.
    pub is_used: bool,
    /// How often each value has been [counted](Self::count), by its hash.
    counts: HashMap<u64, u32>,
    entries: u32,
}

/// The compilation that this process is, if it is one.
pub fn current() -> Option<MutexGuard<'static, Compilation>> {
    static CURRENT: LazyLock<Option<Mutex<Compilation>>> = LazyLock::new(|| {
        let arguments = env::args_os().map(|argument| argument.to_string_lossy().into_owned());
        Compilation::from_arguments(&arguments.flat_map(expand_file).collect::<Vec<_>>())
            .map(Mutex::new)
    });
    CURRENT.as_ref()?.lock().ok()
}

/// A number that tells an item from the crate's others that are `alike`. It counts them, since a number
/// that changed when the item moved would make the compiler redo all that uses it. An editor gets the line.
pub fn ordinal(alike: impl Hash, item: Span) -> u64 {
    current().map_or_else(|| item.unwrap().line() as u64, |mut it| it.count(alike).into())
}

/// The compiler takes `@path` for the lines of that file. Long command lines and doctests use it.
fn expand_file(argument: String) -> Vec<String> {
    match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(lines)) => lines.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    }
}

/// The values of an option, which may be written `--name value`, `--name=value` or `-Nvalue`.
fn values<'a>(arguments: &'a [String], option: &'a str) -> impl Iterator<Item = &'a str> {
    arguments.iter().enumerate().filter_map(move |(at, argument)| {
        match argument.strip_prefix(option)? {
            "" => arguments.get(at + 1).map(String::as_str),
            joined => Some(joined.trim_start_matches('=')),
        }
    })
}

impl Compilation {
    /// `None` unless the command line is a compiler's.
    ///
    /// The key is made from what the compiler itself tells crates apart by: the name, `-C metadata`,
    /// and whether it is a program. Other arguments hold paths, and would make builds differ.
    fn from_arguments(arguments: &[String]) -> Option<Self> {
        let all = |option| values(arguments, option).collect::<Vec<_>>();
        let mut name = all("--crate-name");
        if name.is_empty() {
            // Run by hand, the compiler names the crate after its source file.
            let (program, rest) = arguments.split_first()?;
            if Path::new(program).file_stem()? != "rustc" {
                return None;
            }
            let sources =
                rest.iter().map(Path::new).filter(|path| path.extension() == Some("rs".as_ref()));
            name.extend(sources.filter_map(|path| path.file_stem()?.to_str()));
        }
        let mut metadata = [all("-C"), all("--codegen")].concat();
        metadata.retain(|option| option.starts_with("metadata="));
        let is_test = arguments.iter().any(|argument| argument == "--test");
        let key = hash((name, metadata, all("--crate-type"), is_test));
        Some(Self { key, ..Self::default() })
    }

    /// An id for an item, unique in the build. Adding an item of another name does not change it.
    pub fn next_id(&mut self, name: &str) -> u64 {
        let count = self.count(("id", name));
        hash((self.key, name, count))
    }

    /// How many calls, this one included, have passed an equal value.
    fn count(&mut self, value: impl Hash) -> u32 {
        let count = self.counts.entry(hash(value)).or_default();
        *count += 1;
        *count
    }

    /// The number of the crate's next entry, from 0 up.
    pub fn next_number(&mut self) -> u32 {
        self.entries += 1;
        self.entries - 1
    }
}

/// Never 0. It is the same in every run of one build of the macros.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish().max(1)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::Compilation;

    fn parse(command: &str) -> Option<Compilation> {
        Compilation::from_arguments(&command.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn an_editors_macro_server_is_no_compilation() {
        assert!(parse("/usr/libexec/rust-analyzer-proc-macro-srv --format json").is_none());
        assert!(parse("rust-analyzer proc-macro").is_none());
        assert!(super::current().is_none(), "nor is this test");
    }

    #[test]
    fn crates_that_the_compiler_tells_apart_have_different_keys() {
        let commands = [
            "rustc --crate-name game --crate-type lib -C metadata=1",
            "rustc --crate-name game --crate-type lib -Cmetadata=2",
            "rustc --crate-name game --crate-type lib --codegen=metadata=3",
            "rustc --crate-name game --crate-type lib",
            "rustc --crate-name game --crate-type bin",
            "rustc --crate-name game --test",
            "rustc --crate-name game",
            "clippy-driver rustc --crate-name=rules",
            "/bin/rustc a.rs",
            "/bin/rustc b.rs",
        ];
        let keys: HashSet<_> = commands.map(|command| parse(command).unwrap().key).into();
        assert_eq!(keys.len(), commands.len());
    }

    #[test]
    fn the_key_does_not_depend_on_where_the_crate_is_built() {
        let key = |folder| {
            let paths = format!("{folder}/lib.rs --out-dir {folder} -C incremental={folder}");
            parse(&format!("rustc --crate-name game -C metadata=1 {paths}")).unwrap().key
        };
        assert_eq!(key("/here"), key("/there"));
    }
}
