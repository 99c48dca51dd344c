//! The header, which tells a save from another file, and a whole one from a damaged one.

use super::{FORMAT, SaveError};

/// The first byte is no text, and the last two are spoiled by a transfer that converts newlines.
pub(super) const MAGIC: [u8; 8] = *b"\x89TWSV\x1a\r\n";
/// That of a save in a recording, which lists its names first.
pub(super) const LISTING_MAGIC: [u8; 8] = *b"\x89TWRS\x1a\r\n";
pub(super) const HEADER: usize = 24;

/// Fills in the header, for which `file` begins with room.
pub(super) fn seal(file: &mut [u8], magic: [u8; 8], limit: usize) -> Result<(), SaveError> {
    let len = file.len() as u64;
    check_limit(len, limit)?;
    let (header, body) = file.split_at_mut(HEADER);
    let sum = crc32fast::hash(body).to_le_bytes();
    header.copy_from_slice(&[&magic[..], &FORMAT.to_le_bytes(), &len.to_le_bytes(), &sum].concat());
    Ok(())
}

pub(super) fn check_limit(len: u64, limit: usize) -> Result<(), SaveError> {
    if len <= limit as u64 {
        return Ok(());
    }
    Err(SaveError::TooLarge(format!("it has {len} bytes, and the `save_limit` is {limit}")))
}

/// The length of the whole file, from its first bytes.
pub(super) fn announced(start: &[u8], limit: usize) -> Result<u64, SaveError> {
    if ![MAGIC, LISTING_MAGIC].iter().any(|magic| start.iter().zip(magic).all(|(a, b)| a == b)) {
        return Err(SaveError::NotASave);
    }
    match u32::from_le_bytes(field(start, 8)?) {
        0 => return Err(SaveError::Corrupt("its format has the number 0".to_owned())),
        1..=FORMAT => {}
        newer => return Err(SaveError::NewerFormat(newer)),
    }
    let len = u64::from_le_bytes(field(start, 12)?);
    check_limit(len, limit).map(|()| len)
}

fn field<const N: usize>(file: &[u8], at: usize) -> Result<[u8; N], SaveError> {
    let field = file.get(at..).and_then(<[u8]>::first_chunk).copied();
    field.ok_or(SaveError::Truncated { found: file.len() as u64, needed: HEADER as u64 })
}

pub(super) fn lists_names(file: &[u8]) -> bool {
    file.starts_with(&LISTING_MAGIC)
}

/// The body of a file that is whole.
pub(super) fn open(file: &[u8], limit: usize) -> Result<&[u8], SaveError> {
    let (found, needed) = (file.len() as u64, announced(file, limit)?);
    if found < needed {
        return Err(SaveError::Truncated { found, needed });
    }
    if found > needed {
        return Err(SaveError::Corrupt(format!("it goes on after its {needed} bytes")));
    }
    let sum = u32::from_le_bytes(field(file, 20)?);
    if sum != crc32fast::hash(&file[HEADER..]) {
        return Err(SaveError::Corrupt("its checksum does not match its contents".to_owned()));
    }
    Ok(&file[HEADER..])
}
