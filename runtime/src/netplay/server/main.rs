//! `tickwork-server`, which carries the matches of any game. `--help` lists its options.

fn main() -> std::process::ExitCode {
    tickwork::netplay::server::run(std::env::args_os().skip(1))
}
