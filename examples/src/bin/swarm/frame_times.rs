//! Where the frames' durations come from.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::capture::{Capture, Choice};

/// No game has every frame shorter than this, so such a file is in another unit.
const IMPLAUSIBLE: Duration = Duration::from_micros(100);

/// 144 fps, give or take a quarter, with one hitch of a tenth of a second.
pub fn jittery() -> Vec<Duration> {
    let mut random = fastrand::Rng::with_seed(144);
    let mut deltas: Vec<_> =
        (0..2_000).map(|_| (Duration::from_secs(1) * random.u32(750..=1_250)) / 144_000).collect();
    deltas[1_000] = Duration::from_millis(100);
    deltas
}

/// A capture, or a file of one duration a line, in nanoseconds.
pub fn read(path: &Path, choice: &Choice) -> Result<Vec<Duration>, String> {
    let name = path.display();
    let bytes = fs::read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let deltas =
        parse_either(&decode(&bytes), choice).map_err(|problem| format!("{name}: {problem}"))?;
    if deltas.iter().all(|&delta| delta < IMPLAUSIBLE) {
        eprintln!(
            "swarm: every frame of {name} is under {IMPLAUSIBLE:?}. Is its unit right? See --help"
        );
    }
    Ok(deltas)
}

/// UTF-8, or UTF-16 behind a byte-order mark, which is what PowerShell's `>` writes.
fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd_byte) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units) + if odd_byte.is_empty() { "" } else { "\u{fffd}" }
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

fn parse_either(text: &str, choice: &Choice) -> Result<Vec<Duration>, String> {
    // Files that were joined have a byte-order mark in the middle.
    let text = text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n") + "\n";
    match Capture::find(&text) {
        Some(capture) => capture.frame_times(choice),
        None if *choice == Choice::default() => parse_list(&text),
        None => {
            Err("it has no column MsBetweenPresents, so it is no capture to choose from".into())
        }
    }
}

fn parse_list(text: &str) -> Result<Vec<Duration>, String> {
    let mut deltas = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.trim();
        // A spreadsheet's `#DIV/0!` is a lost frame, not a comment.
        if line.split_whitespace().next().is_none_or(|word| word == "#") {
            continue;
        }
        let cell = line.trim_end_matches([',', ';']).trim_matches('"');
        deltas.push(nanoseconds(cell).ok_or_else(|| {
            let start: String = line.chars().take(40).collect();
            format!(
                "line {number}: {start:?} is not a frame time. \
                 Write nanoseconds, as in 16666667, or start a comment with `# `. \
                 A capture must be a CSV file with the column MsBetweenPresents"
            )
        })?);
    }
    if deltas.is_empty() {
        return Err("there are no frame times in it. Write one a line, in nanoseconds".into());
    }
    Ok(deltas)
}

/// `1.6666667e7` is taken. `16.667` is not: it is in milliseconds, or has a thousands separator.
fn nanoseconds(text: &str) -> Option<Duration> {
    text.parse().map(Duration::from_nanos).ok().or_else(|| {
        let nanos = text.parse::<f64>().ok().filter(|&nanos| nanos >= 1_000.0)?;
        Duration::try_from_secs_f64(nanos / 1e9).ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Vec<Duration>, String> {
        parse_either(text, &Choice::default())
    }

    #[test]
    fn a_capture_is_told_from_a_list_by_its_header() {
        let capture = "\u{feff}Application,MsBetweenPresents\r\nbees.exe,20\r\nbees.exe,x";
        assert!(parse(capture).unwrap_err().starts_with("line 3: MsBetweenPresents is \"x\""));
        let deltas = parse(&capture.replace(",x", ",5"));
        assert_eq!(deltas, Ok([20, 5].map(Duration::from_millis).into()));

        let choice = Choice { program: Some("bees".into()), ..Choice::default() };
        assert!(parse_either("16666667", &choice).unwrap_err().contains("no capture"));
    }

    #[test]
    fn line_ends_blank_lines_comments_and_encodings_do_not_matter() {
        let text = "\u{feff}# A recording\r\n\r\n 16666667\t\r\"0\"\n\n5";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big] {
            assert_eq!(
                parse(&decode(bytes)),
                Ok([16_666_667, 0, 5].map(Duration::from_nanos).into())
            );
        }
    }

    #[test]
    fn numbers_may_be_written_as_a_spreadsheet_does() {
        let deltas = parse("16666667.0\n1.6666667E+07\n16666667,");
        assert_eq!(deltas, Ok(vec![Duration::from_nanos(16_666_667); 3]));
    }

    #[test]
    fn a_line_that_cannot_be_read_is_named_by_number() {
        for line in ["16.667", "-1", "1 2", "NaN", "inf", "1e99", "#DIV/0!"] {
            let problem = parse(&format!("1\r\n\r\n{line}\r\n2")).unwrap_err();
            assert!(problem.starts_with(&format!("line 3: {line:?} is not")), "{problem}");
        }
        assert!(parse(&decode(b"1\n2\xff")).unwrap_err().starts_with("line 2:"));
    }

    #[test]
    fn a_file_without_frames_is_refused() {
        assert!(parse("\n# Nothing\n").unwrap_err().contains("no frame times"));
    }
}
