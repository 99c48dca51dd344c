//! The inspector, asked over HTTP as its page asks it. `.ci/inspector` also drives the page itself.

mod asking;
mod client;
mod game;
mod guards;
mod session;
