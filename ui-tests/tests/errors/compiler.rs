//! Runs the compiler as cargo would, and reads what it reports.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

#[derive(Debug)]
pub struct Diagnostic {
    pub is_error: bool,
    /// The file and line that it points at, as in `game.rs:3`.
    pub place: String,
    /// The line of the program that it points at.
    pub line: Option<usize>,
    /// Its message, labels and notes, without the source that it quotes.
    pub words: String,
    /// All of it, as a terminal shows it.
    pub rendered: String,
}

/// The runtime and serde, built, and the folders of their dependencies.
type Runtime = (PathBuf, PathBuf, [PathBuf; 2]);

static RUNTIME: LazyLock<Runtime> = LazyLock::new(build_runtime);

fn build_runtime() -> Runtime {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--message-format=json", "--package", env!("CARGO_PKG_NAME")])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("cargo runs");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let artifact = |name: &str| {
        let message = messages(&built.stdout).find(|message| {
            message["reason"] == "compiler-artifact" && message["target"]["name"] == name
        });
        PathBuf::from(text(&message.expect("cargo built it")["filenames"][0]))
    };
    let folder = |name| artifact(name).parent().expect("it is in a folder").to_owned();
    (artifact("tickwork"), artifact("serde"), [folder("tickwork"), folder("tickwork_macros")])
}

/// The compiler, with tickwork and serde as dependencies. It still needs a source.
pub fn rustc() -> Command {
    let (runtime, serde, folders) = &*RUNTIME;
    let mut compiler = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    compiler
        .args(["--edition=2024", "--error-format=json"])
        .arg(format!("--extern=tickwork={}", runtime.display()))
        .arg(format!("--extern=serde={}", serde.display()))
        .args(folders.iter().map(|folder| format!("-Ldependency={}", folder.display())));
    compiler
}

/// The program's errors. Another compiler may have other warnings, so the snapshots hold those.
pub fn check(name: &str, program: &str) -> Vec<Diagnostic> {
    let name = name.replace(['/', '\\'], "-");
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut compiler = rustc()
        .args(["-", "--crate-name=game"])
        .arg(format!("--emit=metadata={}.rmeta", output.display()))
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("rustc runs");
    let input = compiler.stdin.take();
    input.expect("it is piped").write_all(program.as_bytes()).expect("rustc reads the program");
    let report = compiler.wait_with_output().expect("rustc ends").stderr;
    diagnostics(&report).filter(|diagnostic| diagnostic.is_error).collect()
}

/// All that the compiler reports but its closing line, which counts the rest and points nowhere.
pub fn diagnostics(report: &[u8]) -> impl Iterator<Item = Diagnostic> {
    messages(report)
        .filter(|message| !list(&message["spans"]).is_empty())
        .map(|message| read(&message))
}

fn messages(output: &[u8]) -> impl Iterator<Item = Value> {
    output.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok())
}

fn read(message: &Value) -> Diagnostic {
    let primary = list(&message["spans"]).iter().find(|span| span["is_primary"] == true);
    let line = primary.filter(|span| span["file_name"] == "<anon>").map(|span| &span["line_start"]);
    let place = |span: &Value| format!("{}:{}", text(&span["file_name"]), span["line_start"]);
    Diagnostic {
        is_error: message["level"] == "error",
        place: primary.map(place).unwrap_or_default(),
        line: line.and_then(Value::as_u64).and_then(|line| line.try_into().ok()),
        words: words(message),
        rendered: text(&message["rendered"]).to_owned(),
    }
}

fn words(message: &Value) -> String {
    let labels = list(&message["spans"]).iter().map(|span| text(&span["label"]).to_owned());
    let notes = list(&message["children"]).iter().map(words);
    let parts = [text(&message["message"]).to_owned()].into_iter().chain(labels).chain(notes);
    parts.collect::<Vec<_>>().join("\n")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
