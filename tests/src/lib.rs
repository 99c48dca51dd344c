//! Compiles and runs every Rust sample in the README and the manual.

pub mod scratch;

macro_rules! pages {
    ($($name:ident = $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    calendar = "docs/calendar.md",
    time = "docs/time.md",
}
