//! The inspector, asked over HTTP as its page asks it. `.ci/inspector` also drives the page itself.

mod asking;
mod client;
mod following;
mod game;
mod guards;
mod recording;
mod searching;
mod session;
mod showing;
