//! `tracing` spans. Without that feature they are no code at all.

/// Opens a span that lasts to the end of the block.
macro_rules! span {
    ($($span:tt)*) => {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!(target: "tickwork", $($span)*).entered();
    };
}

pub(crate) use span;
