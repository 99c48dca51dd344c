//! Shares a built-in pass over a large table between threads, with the feature `parallel`.

/// Calls `work` for stretches of `output` that together cover it, each with its first index.
#[inline]
pub(super) fn in_stretches<T: Send>(output: &mut [T], work: impl Fn(usize, &mut [T]) + Sync) {
    #[cfg(feature = "parallel")]
    {
        use rayon::prelude::*;

        /// A thread that gets fewer rows than this is not worth waking.
        const LEAST_ROWS: usize = 1 << 15;
        if output.len() >= 2 * LEAST_ROWS && rayon::current_num_threads() > 1 {
            let rows = output.len().div_ceil(rayon::current_num_threads()).max(LEAST_ROWS);
            let stretches = output.par_chunks_mut(rows).enumerate();
            return stretches.for_each(|(index, stretch)| work(index * rows, stretch));
        }
    }
    work(0, output);
}
