//! What the entries of a recording hold.

use std::borrow::Cow;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_slice_iter_to_slice;

use super::ReplayError;
use super::error::{corrupt, out_of_memory};
use crate::ecs::Environment;
use crate::ecs::codec::{Decoder, Encoder, Fault};
use crate::game::input::RawInput;

/// Setting up the compressor costs more than it would save on fewer bytes than this.
const MIN_COMPRESSED: usize = 512;
/// A game is waiting, so speed matters more than size.
const COMPRESSION_LEVEL: u8 = 1;
/// One byte of a DEFLATE stream stands for at most this many.
const MAX_COMPRESSION: usize = 1032;

/// Appends a save or a patch: its length and its deflated bytes, or a zero and the bytes themselves.
pub(crate) fn pack(mut payload: Vec<u8>, bytes: &[u8]) -> Vec<u8> {
    if bytes.len() < MIN_COMPRESSED {
        payload.extend(0_u32.to_le_bytes().iter().chain(bytes));
    } else {
        payload.extend(u32::try_from(bytes.len()).unwrap_or(u32::MAX).to_le_bytes());
        payload.extend(compress_to_vec(bytes, COMPRESSION_LEVEL));
    }
    payload
}

/// The reverse of [`pack`], for at most `limit` bytes.
pub(crate) fn unpack(packed: &[u8], limit: usize) -> Result<Cow<'_, [u8]>, ReplayError> {
    let damaged = || ReplayError::Corrupt("a save in it cannot be decompressed".to_owned());
    let (len, bytes) = packed.split_first_chunk().ok_or_else(damaged)?;
    match u32::from_le_bytes(*len) as usize {
        0 => Ok(Cow::Borrowed(bytes)),
        len if len > limit => Err(ReplayError::TooLarge(format!(
            "a save in the recording has {len} bytes, and the `save_limit` is {limit}"
        ))),
        len if len / MAX_COMPRESSION > bytes.len() => Err(damaged()),
        len => {
            let mut unpacked = Vec::new();
            unpacked.try_reserve_exact(len).map_err(out_of_memory)?;
            unpacked.resize(len, 0);
            let stream = std::iter::once(bytes);
            let filled = decompress_slice_iter_to_slice(&mut unpacked, stream, false, true);
            if filled == Ok(len) { Ok(Cow::Owned(unpacked)) } else { Err(damaged()) }
        }
    }
}

/// One type of input: its name in a save, and the names of its actions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Actions {
    pub(crate) input: String,
    pub(crate) names: Vec<String>,
}

impl Actions {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut encoder = Encoder::new(Vec::new());
        encoder.write(&(&self.input, &self.names)).expect("text can be written");
        encoder.into_bytes()
    }

    pub(super) fn decode(payload: &[u8]) -> Result<Self, ReplayError> {
        const MAX_DECODED: usize = 1 << 16;
        let (input, names): (String, Vec<String>) =
            Decoder::new(payload, MAX_DECODED).read().map_err(corrupt)?;
        if names.len() > RawInput::MAX_ACTIONS {
            return Err(ReplayError::Corrupt("an input has too many actions".to_owned()));
        }
        Ok(Self { input, names })
    }
}

pub(crate) fn encode_environment(environment: &Environment) -> Vec<u8> {
    let (Environment { maths, constants, assets }, mut encoder) =
        (environment, Encoder::new(Vec::new()));
    encoder.write(&(maths, constants, assets)).expect("text and numbers can be written");
    encoder.into_bytes()
}

pub(super) fn decode_environment(payload: &[u8]) -> Result<Environment, ReplayError> {
    const MAX_DECODED: usize = 1 << 26;
    let (maths, constants, assets) = Decoder::new(payload, MAX_DECODED).read().map_err(corrupt)?;
    Ok(Environment { maths, constants, assets })
}

/// What one player did in one tick: a `PlayerEntry` of a `TickInput`, as a recording holds it.
pub(crate) struct PlayerRecord {
    /// An index into the recording's [`Actions`].
    pub(crate) actions: usize,
    pub(crate) player: u8,
    pub(crate) input: RawInput,
}

impl PlayerRecord {
    pub(crate) fn encode(&self, encoder: &mut Encoder) {
        encoder.count(self.actions);
        encoder.number(self.player);
        self.input.buttons.into_iter().for_each(|bits| encoder.number(bits));
        for values in &self.input.values {
            encoder.count(values.len());
            for &(action, value) in values {
                encoder.number(action);
                encoder.number(value.to_bits());
            }
        }
    }

    /// Reads the records of one entry, one at a time.
    pub(crate) fn decode_all(payload: &[u8]) -> impl Iterator<Item = Result<Self, ReplayError>> {
        let mut decoder = Decoder::new(payload, 0);
        std::iter::from_fn(move || {
            (decoder.remaining() > 0).then(|| Self::decode(&mut decoder).map_err(corrupt))
        })
    }

    fn decode(decoder: &mut Decoder<'_>) -> Result<Self, Fault> {
        let (actions, player) = (decoder.number()?, decoder.number()?);
        let buttons = [decoder.number()?, decoder.number()?, decoder.number()?];
        let mut values = [Vec::new(), Vec::new()];
        for values in &mut values {
            for _ in
                0..crate::ecs::codec::within(decoder.count()?, RawInput::MAX_ACTIONS, "actions")?
            {
                values.push((decoder.number()?, f32::from_bits(decoder.number()?)));
            }
        }
        Ok(Self { actions, player, input: RawInput { buttons, values } })
    }
}
