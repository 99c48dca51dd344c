//! Two systems, in two modules and so, in a debug build, in two object files.
//!
//! Each returns an error, which is how the game hears that it ran without naming anything here.
#![forbid(unsafe_code)]

/// One module.
pub mod near {
    /// Says that it ran.
    #[tickwork::system]
    #[expect(clippy::missing_errors_doc, reason = "it always fails")]
    pub fn call() -> Result<(), &'static str> {
        Err(module_path!())
    }
}

/// Another.
pub mod far {
    /// Says that it ran.
    #[tickwork::system]
    #[expect(clippy::missing_errors_doc, reason = "it always fails")]
    pub fn call() -> Result<(), &'static str> {
        Err(module_path!())
    }
}
