//! Joins the tutorial's samples into the one file that its reader ends up with.

use std::path::Path;
use std::{env, fs};

fn main() -> std::io::Result<()> {
    const PAGE: &str = "../docs/tutorial.md";
    println!("cargo::rerun-if-changed={PAGE}");
    let page = fs::read_to_string(PAGE)?;
    let program: String =
        page.split("```").filter_map(|block| block.strip_prefix("rust")).collect();
    fs::write(
        Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("tutorial.rs"),
        program,
    )
}
