//! A wrong program, what it must be told, and the judgement of what it is told.

use std::fs;
use std::path::Path;

use crate::compiler;

/// What a game's author never wrote, and so must never be shown.
const INTERNALS: [&str; 10] = [
    "__private",
    "__tickwork",
    "__TICKWORK",
    "__verdict",
    "__world",
    "Probe",
    "`Term`",
    "::Term",
    "`Data`",
    "::Data",
];

pub struct Case {
    pub name: String,
    pub program: String,
    /// The line that the error must point at.
    pub line: Option<usize>,
    /// Phrases that the error must hold.
    pub phrases: Vec<String>,
}

impl Case {
    /// Each `//~ phrase` stands below the line of the error. A bare `//~` asks for no phrase.
    pub fn from_file(path: &Path) -> Self {
        let program = fs::read_to_string(path).expect("the case is readable");
        let marker = |line: &str| Some(line.trim().strip_prefix("//~")?.trim().to_owned());
        let line = program.lines().position(|line| marker(line).is_some());
        assert!(line.is_some(), "{} has no `//~` line", path.display());
        let folder = path.parent().and_then(Path::file_name).expect("it is in a folder");
        let file = path.file_name().expect("it is a file");
        Self {
            name: Path::new(folder).join(file).display().to_string(),
            line,
            phrases: program.lines().filter_map(marker).collect(),
            program,
        }
    }

    /// Compiles it, and says what is wrong with the report, if anything is.
    pub fn complaint(&self) -> Option<String> {
        let report = compiler::check(&self.name, &self.program);
        let shown: String = report.iter().map(|diagnostic| &*diagnostic.rendered).collect();
        let fault = match &report[..] {
            [error] => self.fault_of(error)?,
            _ => "expected exactly one error".to_owned(),
        };
        Some(format!("{}: {fault}\n{shown}", self.name))
    }

    fn fault_of(&self, error: &compiler::Diagnostic) -> Option<String> {
        if error.line.is_none() || self.line.is_some_and(|line| error.line != Some(line)) {
            return Some(format!("expected the error on line {:?}", self.line));
        }
        if let Some(phrase) = self.phrases.iter().find(|phrase| !error.words.contains(*phrase)) {
            return Some(format!("expected the words: {phrase}"));
        }
        if error.words.replace('\\', "/").contains("runtime/src") {
            return Some("the message names a file of ours".to_owned());
        }
        let internal = INTERNALS.into_iter().find(|word| error.rendered.contains(word));
        internal.map(|word| format!("the error shows {word}"))
    }
}
