//! The macros of tickwork.
