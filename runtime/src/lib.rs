//! A game's simulation from plain functions.

mod message;
