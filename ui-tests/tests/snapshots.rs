//! Compares each error, whole, with its `.stderr` file. `.ci/ui --refresh` rewrites those.

#[test]
fn each_error_reads_as_its_snapshot() {
    trybuild::TestCases::new().compile_fail("fail/*/*.rs");
}
