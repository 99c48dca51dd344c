//! Two systems, in two modules and so, in an incremental build, in two object files.
//!
//! Each returns an error, which is how the game hears that it ran without naming anything here.
#![forbid(unsafe_code)]

/// One module.
pub mod near {
    /// # Errors
    /// Always, to say that it ran.
    #[tickwork::system]
    pub fn call() -> Result<(), &'static str> {
        Err(module_path!())
    }
}

/// Another.
pub mod far {
    /// # Errors
    /// Always, to say that it ran.
    #[tickwork::system]
    pub fn call() -> Result<(), &'static str> {
        Err(module_path!())
    }
}
