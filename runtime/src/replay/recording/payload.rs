//! What the entries of a recording hold, apart from saves and patches.

use super::ReplayError;
use super::error::corrupt;
use crate::ecs::Environment;
use crate::ecs::codec::{Decoder, Encoder, Fault, write_number};
use crate::game::input::RawInput;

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
    pub(crate) fn encode(&self, bytes: &mut Vec<u8>) {
        write_number(bytes, self.actions as u64);
        write_number(bytes, self.player);
        self.input.buttons.iter().for_each(|&bits| write_number(bytes, bits));
        for values in &self.input.values {
            write_number(bytes, values.len() as u64);
            for &(action, value) in values {
                write_number(bytes, action);
                write_number(bytes, value.to_bits());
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
