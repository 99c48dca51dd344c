//! Writes saves by hand, from the manual's description and with none of the runtime's code.

use std::sync::LazyLock;

pub const END: u8 = 0;
pub const UNIT: u8 = 1;
pub const SOME: u8 = 11;
pub const LIST: u8 = 12;

/// Puts the right header before any body.
pub fn seal(body: &[u8]) -> Vec<u8> {
    static TABLE: LazyLock<Vec<u32>> = LazyLock::new(|| {
        let shift = |crc: u32, _| crc >> 1 ^ ((crc & 1) * 0xedb8_8320);
        (0..256).map(|byte| (0..8).fold(byte, shift)).collect()
    });
    let (table, mut crc) = (TABLE.as_slice(), u32::MAX);
    for &byte in body {
        crc = crc >> 8 ^ table[(crc as usize ^ byte as usize) & 255];
    }
    let len = body.len() as u64 + 24;
    [&b"\x89TWSV\x1a\r\n\x01\0\0\0"[..], &len.to_le_bytes(), &(!crc).to_le_bytes(), body].concat()
}

pub fn numbers(numbers: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &(mut number) in numbers {
        while number > 127 {
            bytes.push(number.to_le_bytes()[0] | 128);
            number /= 128;
        }
        bytes.push(number.to_le_bytes()[0]);
    }
    bytes
}

pub fn name(name: &str) -> Vec<u8> {
    [numbers(&[1, name.len() as u64]), name.into()].concat()
}

pub fn natural(number: u64) -> Vec<u8> {
    numbers(&[4, number])
}

pub fn list(values: &[Vec<u8>]) -> Vec<u8> {
    [vec![LIST], values.concat(), vec![END]].concat()
}

pub fn record(fields: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let fields = fields.iter().flat_map(|(field, value)| [name(field), value.clone()].concat());
    [vec![14], fields.collect(), vec![END]].concat()
}

pub fn entity(index: u64, generation: u64) -> Vec<u8> {
    list(&[natural(index), natural(generation)])
}

/// A save of entities `0..count`, without components, and of one slot.
pub fn with_slot(count: u64, system: &str, kind: &str, value: &[u8]) -> Vec<u8> {
    let ids: Vec<_> = (0..count).flat_map(|index| [index, 1]).collect();
    let world = [numbers(&[0, count, 0, 0, 1, count]), numbers(&ids), numbers(&[0])].concat();
    seal(&[world, vec![1], name(system), name(kind), vec![0, 1], value.into()].concat())
}

/// A save of one entity with one component.
pub fn with_component(kind: &str, version: u64, value: &[u8]) -> Vec<u8> {
    let world = numbers(&[version, 1, 0, 0, 1, 1, 0, 1, 1, 0]);
    seal(&[vec![1], name(kind), world, value.into(), vec![0]].concat())
}
