//! A folder of source files, for the tests that need several files, crates or builds.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::compiler::{self, Diagnostic};

pub struct Project {
    pub folder: PathBuf,
}

impl Project {
    /// An empty folder.
    pub fn new(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).expect("the target folder is writable");
        Self { folder }
    }

    pub fn write(&self, file: &str, source: &str) {
        fs::write(self.folder.join(file), source).expect("the folder is writable");
    }

    /// The compiler, in this folder. `arguments` are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = compiler::rustc();
        command.current_dir(&self.folder).arg("-Ldependency=.").args(arguments.split_whitespace());
        command
    }

    pub fn compile(&self, arguments: &str) -> Vec<Diagnostic> {
        run(self.command(arguments))
    }

    /// Checks `source` as the library `name`, which may use the `libraries` checked before it.
    pub fn check(&self, name: &str, libraries: &[&str], source: &str) -> Vec<Diagnostic> {
        self.write(&format!("{name}.rs"), source);
        let externs =
            libraries.iter().map(|library| format!("--extern={library}=lib{library}.rmeta"));
        let externs = externs.collect::<Vec<_>>().join(" ");
        self.compile(&format!("{name}.rs --crate-type=lib --emit=metadata {externs}"))
    }
}

pub fn run(mut command: Command) -> Vec<Diagnostic> {
    let output = command.output().expect("rustc runs");
    let report: Vec<_> = compiler::diagnostics(&output.stderr).collect();
    let has_error = report.iter().any(|diagnostic| diagnostic.is_error);
    assert_eq!(output.status.success(), !has_error, "{}", String::from_utf8_lossy(&output.stderr));
    report
}

#[track_caller]
pub fn assert_clean(report: &[Diagnostic]) {
    assert!(report.is_empty(), "{report:#?}");
}

/// Asserts that the only diagnostic is an error at `place` that holds `path`.
#[track_caller]
pub fn assert_cycle(report: &[Diagnostic], place: &str, path: &str) {
    let [diagnostic] = report else { panic!("expected one diagnostic: {report:#?}") };
    assert_eq!((diagnostic.is_error, &*diagnostic.place), (true, place), "{}", diagnostic.rendered);
    assert!(diagnostic.words.contains(path), "{}", diagnostic.rendered);
}
