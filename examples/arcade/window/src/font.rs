//! Capitals and digits made of straight strokes.

use tickwork::glam::Vec2;

/// A glyph is drawn on a grid 4 wide and 6 high, and the next begins this far on.
const ADVANCE: f32 = 6.0;
const GRID: Vec2 = Vec2::new(4.0, 6.0);

/// Commas part the strokes, and each pair of digits is a point: x, then y.
fn glyph(letter: char) -> &'static str {
    match letter.to_ascii_uppercase() {
        'A' => "00 04 26 44 40, 02 42",
        'B' => "00 06 36 45 44 33 42 41 30 00, 03 33",
        'C' => "46 16 05 01 10 40",
        'D' => "00 06 26 44 42 20 00",
        'E' => "46 06 00 40, 03 33",
        'F' => "46 06 00, 03 33",
        'G' => "46 16 05 01 10 40 43 23",
        'H' => "00 06, 40 46, 03 43",
        'I' => "16 36, 26 20, 10 30",
        'J' => "46 41 30 10 01",
        'K' => "00 06, 46 03 40",
        'L' => "06 00 40",
        'M' => "00 06 23 46 40",
        'N' => "00 06 40 46",
        'O' => "10 01 05 16 36 45 41 30 10",
        'P' => "00 06 36 45 44 33 03",
        'Q' => "10 01 05 16 36 45 42 20 10, 22 40",
        'R' => "00 06 36 45 44 33 03, 23 40",
        'S' => "46 16 05 04 13 33 42 41 30 00",
        'T' => "06 46, 26 20",
        'U' => "06 01 10 30 41 46",
        'V' => "06 20 46",
        'W' => "06 00 23 40 46",
        'X' => "00 46, 06 40",
        'Y' => "06 23 46, 23 20",
        'Z' => "06 46 00 40",
        '0' => "10 01 05 16 36 45 41 30 10, 12 34",
        '1' => "15 26 20, 10 30",
        '2' => "06 46 43 03 00 40",
        '3' => "06 46 40 00, 13 43",
        '4' => "06 03 43, 46 40",
        '5' => "46 06 03 43 40 00",
        '6' => "46 06 00 40 43 03",
        '7' => "06 46 10",
        '8' => "00 06 46 40 00, 03 43",
        '9' => "00 40 46 06 03 43",
        '.' => "20 21",
        '/' => "10 36",
        _ => "",
    }
}

/// The width of a text whose height is 1.
pub fn width(text: &str) -> f32 {
    (text.chars().map(|_| ADVANCE).sum::<f32>() - (ADVANCE - GRID.x)) / GRID.y
}

/// The strokes of a text whose height is 1, and which starts at the origin.
pub fn strokes(text: &str) -> impl Iterator<Item = impl Iterator<Item = Vec2>> {
    text.chars().zip(0_u8..).flat_map(|(letter, column)| {
        let point = move |digits: &str| {
            let [x, y] = [0, 1].map(|at| f32::from(digits.as_bytes()[at] - b'0'));
            Vec2::new(x + f32::from(column) * ADVANCE, y) / GRID.y
        };
        glyph(letter).split(',').map(move |stroke| stroke.split_whitespace().map(point))
    })
}
