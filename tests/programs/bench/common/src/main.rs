//! Only the workloads that need no peer, which rebuild quickly after a change to tickwork.

use std::process::ExitCode;

use tickwork_bench_common::{cli, heap, scenes};

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

fn main() -> ExitCode {
    let write = |_: &_| Err("`tickwork-bench --write` writes these rows, among others".into());
    cli::exit_code(cli::run(scenes::all(), write))
}
