//! Each mistake gives one error, on the right line, in our words, and shows none of our internals.
//!
//! Nothing here depends on the compiler's own wording. `UI=cycle,events` checks only the cases
//! with one of those words in their path.

mod case;
mod compiler;
mod crates;
mod cycles;
mod editing;
mod generics;
mod manual;
mod project;
mod rebuilds;

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use case::Case;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).expect("the folder exists").map(|entry| entry.expect("it lists").path())
}

fn files(extension: &str) -> impl Iterator<Item = PathBuf> {
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fail"));
    let files = folders.flat_map(|folder| entries(&folder));
    files.filter(move |file| file.extension().is_some_and(|found| found == extension))
}

fn judge(cases: &[Case]) {
    assert!(!cases.is_empty(), "there is no case to check");
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let complaints: Vec<_> = thread::scope(|scope| {
        let shares = cases.chunks(cases.len().div_ceil(threads));
        let complain =
            |share: &[Case]| share.iter().filter_map(Case::complaint).collect::<Vec<_>>();
        let workers: Vec<_> = shares.map(|share| scope.spawn(move || complain(share))).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("the compiler ran")).collect()
    });
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

#[test]
fn each_mistake_gives_one_good_error() {
    let chosen = env::var("UI").unwrap_or_default();
    let cases = files("rs").map(|file| Case::from_file(&file));
    let cases = cases.filter(|case| chosen.split(',').any(|word| case.name.contains(word)));
    judge(&cases.collect::<Vec<_>>());
}

#[test]
fn each_wrong_program_in_the_manual_fails_with_the_message_shown() {
    judge(&manual::cases());
}

#[test]
fn no_snapshot_holds_a_stray_warning_or_a_path_into_our_source() {
    for file in files("rs") {
        let name = Case::from_file(&file).name;
        let snapshot = fs::read_to_string(file.with_extension("stderr"));
        let snapshot = snapshot.unwrap_or_else(|_| panic!("{name} needs `.ci/ui --refresh`"));
        let reports = snapshot
            .lines()
            .filter(|line| line.starts_with("error") || line.starts_with("warning"));
        assert_eq!(reports.count(), 1, "{name}:\n{snapshot}");
        // The compiler quotes the public declaration behind an unmet bound or a similar name.
        let is_excused = name.starts_with("bounds") || name.contains("unknown_");
        assert!(is_excused || !snapshot.contains("runtime/src"), "{name}:\n{snapshot}");
    }
}

#[test]
fn a_report_that_falls_short_is_noticed() {
    let complaint = |program: &str, line, phrase: &str| {
        let (name, program) = ("judge".to_owned(), format!("{program}\nfn main() {{}}"));
        let phrases = vec![phrase.to_owned()];
        Case { name, program, line: Some(line), phrases }.complaint()
    };
    let wrong = r#"compile_error!("no");"#;
    assert_eq!(complaint(wrong, 1, "no"), None);
    assert!(complaint(wrong, 2, "no").is_some(), "another line");
    assert!(complaint(wrong, 1, "yes").is_some(), "other words");
    assert!(complaint("", 1, "").is_some(), "no error");
    assert!(complaint(&format!("{wrong}\n{wrong}"), 1, "no").is_some(), "two errors");
    assert!(complaint(r#"compile_error!("no Probe");"#, 1, "no").is_some(), "an internal name");
}
