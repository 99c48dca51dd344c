//! Compresses a save: its length in 4 bytes and its DEFLATE stream, or 4 zeros and the bytes themselves.

use std::borrow::Cow;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_slice_iter_to_slice;

use super::SaveError;

/// Setting up the compressor costs more than it would save on fewer bytes than this.
const MIN_COMPRESSED: usize = 512;
/// Someone is waiting, so speed matters more than size.
const COMPRESSION_LEVEL: u8 = 1;
/// One byte of a DEFLATE stream stands for at most this many.
const MAX_COMPRESSION: usize = 1032;

pub(crate) fn deflate(bytes: &[u8]) -> Vec<u8> {
    // A recording gives the greatest length a meaning of its own.
    match u32::try_from(bytes.len()).ok().filter(|&len| len < u32::MAX) {
        Some(len) if bytes.len() >= MIN_COMPRESSED => {
            [&len.to_le_bytes()[..], &compress_to_vec(bytes, COMPRESSION_LEVEL)].concat()
        }
        _ => [&[0; 4], bytes].concat(),
    }
}

/// The reverse of [`deflate`]. Whatever `deflated` holds, this allocates at most `limit` bytes.
pub(crate) fn inflate(deflated: &[u8], limit: usize) -> Result<Cow<'_, [u8]>, SaveError> {
    let damaged = || SaveError::Corrupt("it cannot be decompressed".to_owned());
    let (len, stream) = deflated.split_first_chunk().ok_or_else(damaged)?;
    let len = u32::from_le_bytes(*len) as usize;
    if len == 0 {
        return Ok(Cow::Borrowed(stream));
    }
    if len / MAX_COMPRESSION > stream.len() {
        return Err(damaged());
    }
    let mut bytes = allocate(len, limit)?;
    bytes.resize(len, 0);
    let filled = decompress_slice_iter_to_slice(&mut bytes, std::iter::once(stream), false, true);
    if filled == Ok(len) { Ok(Cow::Owned(bytes)) } else { Err(damaged()) }
}

/// Room for a save whose length has been read from a file or a packet.
pub(crate) fn allocate(len: usize, limit: usize) -> Result<Vec<u8>, SaveError> {
    super::envelope::check_limit(len as u64, limit)?;
    let (mut bytes, cause) = (Vec::new(), "there is not enough memory for it");
    bytes.try_reserve_exact(len).map_err(|_| SaveError::TooLarge(cause.to_owned()))?;
    Ok(bytes)
}
