//! Makes a site from the arcade game's wasm, and prints its folder. `docs/browser.md` has the commands.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use serde_json::Value;
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> ExitCode {
    match make_site() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn make_site() -> Result<(), Box<dyn Error>> {
    let query = ["metadata", "--format-version", "1", "--filter-platform", TARGET];
    let metadata: Value =
        serde_json::from_slice(&Command::new("cargo").args(query).output()?.stdout)?;
    let target = Path::new(metadata["target_directory"].as_str().ok_or("cargo names no target")?);
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let macroquad = packages.find(|package| package["name"] == "macroquad");
    let macroquad = macroquad.and_then(|it| it["manifest_path"].as_str()).ok_or("no macroquad")?;

    let (wasm, site) =
        (target.join(TARGET).join("release/arcade-window.wasm"), target.join("online"));
    let mut bindgen = Bindgen::new();
    bindgen.input_path(&wasm).out_name("arcade").typescript(false).bundler(true)?;
    bindgen.generate(&site).map_err(|error| {
        let build =
            format!("cargo build --release --target {TARGET} -p arcade-window --features netplay");
        format!("{error:#}\nfirst run: {build}")
    })?;
    fs::copy(
        Path::new(macroquad).with_file_name("js/mq_js_bundle.js"),
        site.join("mq_js_bundle.js"),
    )?;
    fs::write(site.join("index.html"), include_str!("../index.html"))?;
    println!("{}", site.display());
    Ok(())
}
