//! Why a server does not start.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// Why a server does not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// A port cannot be opened.
    #[error(
        "cannot listen on {address}: {error}; choose a free port, and an address of this machine"
    )]
    #[non_exhaustive]
    Listen {
        /// The address that was asked for.
        address: SocketAddr,
        /// What the system says.
        error: io::Error,
    },
    /// A key or a certificate cannot be read, written or used.
    #[error("{}: {fault}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, and the fix.
        fault: String,
    },
    /// A setting is out of range, or two do not go together.
    #[error("{0}")]
    Settings(String),
    /// The system gives no threads or no random numbers.
    #[error("cannot start the server: {0}")]
    System(#[from] io::Error),
}
