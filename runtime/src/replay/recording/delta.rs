//! The difference between two saves, as bytes. It knows nothing of what a save holds.
//!
//! A delta is the length of the new save and then steps, each of which gives some literal bytes and then
//! copies some. A copy comes from the *base*, or from the new save so far, which is addressed as if it
//! followed the base. `docs/recording-format.md` has the layout.

use crate::save::SaveError;

/// How many bytes are hashed to find a copy. No copy is shorter.
const WINDOW: usize = 32;
/// The base is indexed at every such offset, so this many tries in a row find any long copy.
const STRIDE: usize = 128;
/// After that many failures the search skips ahead, ever further up to this. A copy that begins in a
/// gap is still found whole, since each is extended backwards.
const LONGEST_GAP: usize = 4096;
/// A copy of this length shows where in the base the bytes after it are likely to be.
const LONG_COPY: usize = 256;
const RECENT_WINDOWS: usize = 4096;

/// `None` if the two are too large for 32-bit offsets.
pub(super) fn diff(base: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    u32::try_from(base.len().checked_add(new.len())?).ok()?;
    let (mut finder, mut delta) = (Finder::new(base, new), Vec::new());
    put(&mut delta, new.len());
    let (mut done, mut at, mut failures) = (0, 0, 0);
    while at + WINDOW <= new.len() {
        let Some(copy) = finder.find(at) else {
            failures += 1;
            at += if failures % STRIDE == 0 { failures.min(LONGEST_GAP) } else { 1 };
            continue;
        };
        let earlier = common_suffix(finder.before(copy.from), &new[done..at]);
        put(&mut delta, at - earlier - done);
        delta.extend_from_slice(&new[done..at - earlier]);
        put(&mut delta, earlier + copy.len);
        put(&mut delta, copy.from.wrapping_sub(at));
        at += copy.len;
        (done, failures) = (at, 0);
    }
    put(&mut delta, new.len() - done);
    delta.extend_from_slice(&new[done..]);
    Some(delta)
}

/// The reverse of [`diff`]. Whatever `delta` holds, this allocates at most `limit` bytes.
pub(super) fn apply(base: &[u8], mut delta: &[u8], limit: usize) -> Result<Vec<u8>, SaveError> {
    let damaged = || SaveError::Corrupt("it does not fit the save that it builds on".to_owned());
    let len = take(&mut delta).ok_or_else(damaged)? as usize;
    let mut new = crate::save::allocate(len, limit)?;
    follow_steps(base, delta, &mut new, len).ok_or_else(damaged)?;
    Ok(new)
}

/// `None` unless the steps fill `new` to exactly `len` bytes.
fn follow_steps(base: &[u8], mut steps: &[u8], new: &mut Vec<u8>, len: usize) -> Option<()> {
    let take_count = |steps: &mut &[u8], new: &[u8]| {
        Some(take(steps)? as usize).filter(|&count| count <= len - new.len())
    };
    loop {
        let literal = take_count(&mut steps, new)?;
        new.extend_from_slice(steps.split_off(..literal)?);
        if steps.is_empty() {
            return (new.len() == len).then_some(());
        }
        let count = take_count(&mut steps, new)?;
        let from = take(&mut steps)?.wrapping_add(u32::try_from(new.len()).ok()?) as usize;
        let Some(from) = from.checked_sub(base.len()) else {
            new.extend_from_slice(base[from..].get(..count)?);
            continue;
        };
        // The copy may run into its own bytes, which repeats them.
        let end = (from < new.len()).then_some(new.len() + count)?;
        while new.len() < end {
            new.extend_from_within(from..new.len().min(from + end - new.len()));
        }
    }
}

#[expect(clippy::cast_possible_truncation, reason = "a number fits, or is a distance that wraps")]
fn put(delta: &mut Vec<u8>, number: usize) {
    delta.extend((number as u32).to_le_bytes());
}

pub(super) fn take(delta: &mut &[u8]) -> Option<u32> {
    delta.split_off(..4)?.try_into().ok().map(u32::from_le_bytes)
}

#[derive(Clone, Copy)]
struct Match {
    from: usize,
    len: usize,
}

/// Finds where else the bytes at an offset of the new save are.
struct Finder<'a> {
    base: &'a [u8],
    new: &'a [u8],
    /// By the hash of a window, its first indexed offset in the base.
    in_base: Vec<usize>,
    /// By the hash of a window, where in the new save it was last tried. This finds a repeated value.
    recent: Vec<usize>,
    /// How far ahead the base is of the new save, wrapping, as of the last long copy.
    shift: usize,
}

impl<'a> Finder<'a> {
    fn new(base: &'a [u8], new: &'a [u8]) -> Self {
        let mut in_base = vec![0; (base.len() / STRIDE + 1).next_power_of_two()];
        let mask = in_base.len() - 1;
        for (at, window) in base.windows(WINDOW).enumerate().step_by(STRIDE).rev() {
            in_base[hash(window) & mask] = at;
        }
        Self { base, new, in_base, recent: vec![0; RECENT_WINDOWS], shift: 0 }
    }

    /// The bytes from an address to the end of the base, or of the new save.
    fn after(&self, address: usize) -> &'a [u8] {
        address
            .checked_sub(self.base.len())
            .map_or_else(|| &self.base[address..], |at| &self.new[at..])
    }

    /// The bytes from the start of the base, or of the new save, to an address.
    fn before(&self, address: usize) -> &'a [u8] {
        address
            .checked_sub(self.base.len())
            .map_or_else(|| &self.base[..address], |at| &self.new[..at])
    }

    fn find(&mut self, at: usize) -> Option<Match> {
        let (rest, hash) = (&self.new[at..], hash(&self.new[at..at + WINDOW]));
        let recent = std::mem::replace(&mut self.recent[hash % RECENT_WINDOWS], at);
        let sources = [
            Some(at.wrapping_add(self.shift)).filter(|&from| from < self.base.len()),
            Some(self.in_base[hash & (self.in_base.len() - 1)]).filter(|_| !self.base.is_empty()),
            (recent < at).then_some(self.base.len() + recent),
        ];
        let matches = sources.into_iter().flatten();
        let matches =
            matches.map(|from| Match { from, len: common_prefix(self.after(from), rest) });
        // Steps with one shift compress best, so another source must be clearly better.
        let best = matches
            .filter(|found| found.len >= WINDOW)
            .reduce(|best, other| if other.len >= best.len + WINDOW { other } else { best })?;
        if best.from < self.base.len() && best.len >= LONG_COPY {
            self.shift = best.from.wrapping_sub(at);
        }
        Some(best)
    }
}

/// The same on every platform, so that a game gives the same file on each.
fn hash(window: &[u8]) -> usize {
    let words = window.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    let mix =
        |sum: u64, word: u64| (sum.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (words.fold(0, mix) >> 32) as usize
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<WINDOW>().0.iter().zip(b.as_chunks::<WINDOW>().0);
    let equal = blocks.take_while(|(a, b)| a == b).count() * WINDOW;
    equal + a[equal..].iter().zip(&b[equal..]).take_while(|(a, b)| a == b).count()
}

fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn noise(rng: &mut Rng, len: usize) -> Vec<u8> {
        (0..len).map(|_| rng.u8(..)).collect()
    }

    /// Noise, or one short value over and over.
    fn stretch(rng: &mut Rng, most: usize) -> Vec<u8> {
        let (len, period) = (rng.usize(..=most), if rng.bool() { most } else { rng.usize(1..60) });
        noise(rng, period).into_iter().cycle().take(len).collect()
    }

    #[test]
    fn a_delta_gives_the_new_bytes_and_its_size_follows_the_edits() {
        let (mut bytes, mut all_edits) = (0, 0);
        for seed in 0..200 {
            let rng = &mut Rng::with_seed(seed);
            let base: Vec<_> = (0..rng.usize(..6)).flat_map(|_| stretch(rng, 9_000)).collect();
            let (mut new, edits) = (base.clone(), rng.usize(..5));
            for _ in 0..edits {
                let start = rng.usize(..=new.len());
                let end = new.len().min(start + rng.usize(..3_000));
                new.splice(start..end, stretch(rng, 40));
            }
            let delta = diff(&base, &new).unwrap();
            assert_eq!(apply(&base, &delta, new.len()).unwrap(), new, "seed {seed}");
            assert!(edits > 0 || delta.len() <= 64, "seed {seed}: {} bytes", delta.len());
            (bytes, all_edits) = (bytes + delta.len(), all_edits + edits);
        }
        // Windows with one hash can hide a short copy, so only the mean has a bound.
        assert!(bytes <= 100 * all_edits, "{bytes} bytes for {all_edits} edits");
    }

    #[test]
    fn a_value_that_the_base_lacks_is_stored_once_however_often_it_is_repeated() {
        let rng = &mut Rng::with_seed(1);
        let (base, value) = (noise(rng, 5_000), noise(rng, 47));
        let new = [&base[..2_000], &value.repeat(1_000), &base[2_000..]].concat();
        let delta = diff(&base, &new).unwrap();
        assert!(delta.len() < 150, "{} bytes", delta.len());
        assert_eq!(apply(&base, &delta, usize::MAX).unwrap(), new);
    }

    #[test]
    fn a_damaged_delta_is_refused_or_gives_the_length_that_it_announces() {
        let rng = &mut Rng::with_seed(2);
        let base = noise(rng, 600);
        let delta = diff(&base, &[&base[..300], &[7; 200], &base[310..]].concat()).unwrap();
        assert!((0..delta.len()).all(|len| apply(&base, &delta[..len], 2_000).is_err()));
        for _ in 0..5_000 {
            let mut damaged = delta.clone();
            damaged[rng.usize(..delta.len())] = rng.u8(..);
            if let Ok(new) = apply(&base, &damaged, 2_000) {
                assert_eq!(u32::try_from(new.len()).unwrap().to_le_bytes(), damaged[..4]);
            }
        }
    }
}
