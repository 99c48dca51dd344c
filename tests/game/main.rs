//! Input, states, transforms and what is drawn, each as a small game.

mod drawing;
mod input;
mod orders;
mod paced_input;
mod places;
mod renderers;
mod states;
#[path = "../support.rs"]
mod support;
mod transforms;
