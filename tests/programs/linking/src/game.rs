//! Builds an app in each way that a game can ask for systems, and reports which of them ran.

use std::sync::mpsc;

use mentioned as _;
use tickwork::{App, AppBuilder};

#[path = "../plugins/plugin.rs"]
mod own;

type Listed = (listed::near::call, listed::far::call);

pub fn report() -> String {
    let ways = [
        ("everything", App::builder()),
        ("only own", only(module_path!())),
        ("only mentioned", only("mentioned")),
        ("only unmentioned", only("unmentioned")),
        ("link", App::builder().link::<Listed>().only("listed")),
        ("systems", App::builder().systems::<Listed>()),
    ];
    ways.map(|(way, builder)| format!("{way}: {}\n", outcome(builder))).concat()
}

fn only(module: &str) -> AppBuilder {
    App::builder().only(module).require(module)
}

fn outcome(builder: AppBuilder) -> String {
    let (sender, heard) = mpsc::channel();
    let builder = builder.on_error(move |error| sender.send(error.message().to_owned()).unwrap());
    match builder.build() {
        Ok(mut app) => {
            app.tick_fixed(0.0);
            let mut ran: Vec<_> = heard.try_iter().map(|path| short(&path)).collect();
            ran.sort();
            format!("ran {}", ran.join(" "))
        }
        Err(error) => format!("refused: {}", error.to_string().replace("\n ", ";")),
    }
}

/// The last two parts of a module's path.
fn short(path: &str) -> String {
    let parts: Vec<_> = path.split("::").collect();
    parts[parts.len() - 2..].join("::")
}
