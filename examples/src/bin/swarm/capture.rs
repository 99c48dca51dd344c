//! Frame captures: the CSV files that PresentMon and CapFrameX write.
//!
//! Each row is one frame of one swap chain, which is roughly one window. A capture may mix the rows
//! of every program that was on the screen, so the user may have to choose.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use csv::{ReaderBuilder, StringRecord, Trim};

/// Which rows of a capture the user asked for. `None` matches any.
#[derive(Debug, Default, PartialEq)]
pub struct Choice {
    pub program: Option<String>,
    pub process: Option<String>,
    pub swap_chain: Option<String>,
}

impl Choice {
    fn matches(&self, chain: &SwapChain) -> bool {
        let stem = |name: &str| name.to_lowercase().trim_end_matches(".exe").to_owned();
        self.program.as_ref().is_none_or(|name| stem(name) == stem(&chain.program))
            && self.process.as_ref().is_none_or(|id| *id == chain.process)
            && self.swap_chain.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(&chain.address))
    }
}

/// Whose frame a row is. A part is empty if the capture lacks its column.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SwapChain {
    program: String,
    process: String,
    address: String,
}

/// The options that choose it.
impl fmt::Display for SwapChain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { program, process, address } = self;
        for (option, value) in [("program", program), ("process", process), ("swap-chain", address)]
        {
            if value.contains([' ', '<']) {
                write!(f, " --{option} \"{value}\"")?;
            } else if !value.is_empty() {
                write!(f, " --{option} {value}")?;
            }
        }
        Ok(())
    }
}

/// A capture's table, from its header on.
pub struct Capture<'a> {
    table: &'a str,
    lines_above: u64,
    delimiter: u8,
    time_column: usize,
}

impl<'a> Capture<'a> {
    /// Looks for the header, below whatever notes come first. Every line must end in `\n`.
    pub fn find(text: &'a str) -> Option<Self> {
        let mut table = text;
        for (lines_above, line) in (0..).zip(text.split_inclusive('\n')) {
            // A spreadsheet may have saved it again with another delimiter.
            let delimiter = line.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
            // Most lines of a list of nanoseconds stop here, before a reader is built for them.
            if line.trim_start_matches([' ', '"']).starts_with(char::is_alphabetic)
                && let Some(Ok(header)) = reader(line, delimiter).records().next()
                && let Some(time_column) = time_column(&header)
            {
                return Some(Self { table, lines_above, delimiter, time_column });
            }
            table = &table[line.len()..];
        }
        None
    }

    /// The frame times of the one swap chain that `choice` leaves.
    pub fn frame_times(&self, choice: &Choice) -> Result<Vec<Duration>, String> {
        let chains = self.swap_chains()?;
        let chosen: Vec<_> = chains.iter().filter(|(chain, _)| choice.matches(chain)).collect();
        let (problem, listed) = match chosen[..] {
            [(_, frames)] => return Ok(frames.clone()),
            [] if chains.is_empty() => return Err("there are no frames below its header".into()),
            [] => ("no swap chain matches the options", chains.iter().collect()),
            _ => ("it has the frames of several swap chains", chosen),
        };
        let listed: Vec<_> = listed
            .iter()
            .map(|(chain, frames)| format!("{:8} frames:{chain}", frames.len()))
            .collect();
        Err(format!(
            "{problem}. Choose one, by any options that single it out:\n{}",
            listed.join("\n")
        ))
    }

    fn swap_chains(&self) -> Result<BTreeMap<SwapChain, Vec<Duration>>, String> {
        let mut reader = reader(self.table, self.delimiter);
        let (mut header, mut row) = (StringRecord::new(), StringRecord::new());
        reader.read_record(&mut header).map_err(|error| error.to_string())?;
        let owner = ["Application", "ProcessID", "SwapChainAddress"].map(|it| column(&header, it));
        let last_read = owner.into_iter().flatten().fold(self.time_column, usize::max);

        let mut chains = BTreeMap::<_, Vec<_>>::new();
        while reader.read_record(&mut row).map_err(|error| error.to_string())? {
            // Captures that were joined repeat the notes and the header.
            if row == header || row[0].starts_with("//") || row.iter().all(str::is_empty) {
                continue;
            }
            let line = self.lines_above + reader.position().line() - 1;
            let time = check_length(&header, &row, last_read)
                .and_then(|()| self.frame_time(&header, &row))
                .map_err(|it| format!("line {line}: {it}"))?;
            let [program, process, address] =
                owner.map(|at| at.and_then(|at| row.get(at)).unwrap_or_default().to_owned());
            if let Some(time) = time {
                chains.entry(SwapChain { program, process, address }).or_default().push(time);
            }
        }
        Ok(chains)
    }

    /// `None` where PresentMon says that it measured nothing.
    fn frame_time(
        &self,
        header: &StringRecord,
        row: &StringRecord,
    ) -> Result<Option<Duration>, String> {
        let cell = &row[self.time_column];
        if cell == "NA" {
            return Ok(None);
        }
        // Spreadsheets write semicolons where the decimal mark is a comma.
        let number = if self.delimiter == b';' { cell.replace(',', ".") } else { cell.to_owned() };
        let seconds = number.parse().map(|milliseconds: f64| milliseconds / 1e3).ok();
        seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()).map(Some).ok_or_else(|| {
            let (name, start) =
                (&header[self.time_column], cell.chars().take(40).collect::<String>());
            format!("{name} is {start:?}. Write milliseconds, as in 16.667, or delete the line")
        })
    }
}

/// A row may end after the last column that is read: OCAT fills its columns on the hardware only in
/// the first row. A row that is too long has a delimiter inside a cell, which shifts the rest.
fn check_length(header: &StringRecord, row: &StringRecord, last_read: usize) -> Result<(), String> {
    let (found, expected) = (row.len(), header.len());
    if found > expected {
        Err(format!("it has {found} cells, and the header {expected}. Mend or delete it"))
    } else if found <= last_read {
        Err(format!("it ends before the column {}. Mend or delete it", &header[last_read]))
    } else {
        Ok(())
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    builder.from_reader(text.as_bytes())
}

/// The case of a column's name varies between versions.
fn column(header: &StringRecord, name: &str) -> Option<usize> {
    header.iter().position(|cell| cell.eq_ignore_ascii_case(name))
}

/// PresentMon's `--v2_metrics` writes `FrameTime`. In any other table that name's unit is unknown.
fn time_column(header: &StringRecord) -> Option<usize> {
    column(header, "MsBetweenPresents")
        .or_else(|| column(header, "SwapChainAddress").and(column(header, "FrameTime")))
}

#[cfg(test)]
mod tests {
    use super::*;

    const DESKTOP: &str = "\
Application,ProcessID,SwapChainAddress,msBetweenPresents,Dropped
Space Bees.exe,7,0xA1,8.25,0
dwm.exe,2,0xB1,16.5,0
dwm.exe,2,0xB2,33,0
Space Bees.exe,7,0xA1,NA,1
Space Bees.exe,7,0xA1,4.0000010000,1
dwm.exe,3,0xB2,50,0
";

    fn nanoseconds(text: &str, choice: [Option<&str>; 3]) -> Result<Vec<u128>, String> {
        let [program, process, swap_chain] = choice.map(|part| part.map(str::to_owned));
        let frames =
            Capture::find(text).unwrap().frame_times(&Choice { program, process, swap_chain });
        Ok(frames?.iter().map(Duration::as_nanos).collect())
    }

    #[test]
    fn a_capture_of_one_swap_chain_needs_no_choice_however_it_was_saved() {
        for text in [
            "//Comment=a 27\" screen\nApplication,MsBetweenPresents\nbees,16.667\nbees,0.5\n",
            "Application,SwapChainAddress,FrameTime\nbees,0x1,16.667\n\n,,\nbees,0x1,0.5\n",
            "\"Application\";\"MsBetweenPresents\"\nbees;16,667\nbees;5E-01\n",
            "MsBetweenPresents\tDropped\n16.667\t0\n//Joined\nMsBetweenPresents\tDropped\n.5\t1\n",
        ] {
            assert_eq!(nanoseconds(text, [None; 3]), Ok(vec![16_667_000, 500_000]), "{text}");
        }
    }

    #[test]
    fn a_row_needs_only_the_columns_that_are_read() {
        let text = "Application,MsBetweenPresents,Dropped,GPU\nbees,8,0,Voodoo\nbees,9,0\nbees,7\n";
        assert_eq!(nanoseconds(text, [None; 3]), Ok(vec![8_000_000, 9_000_000, 7_000_000]));

        let text = "MsBetweenPresents,Application\n8,bees\n9\n";
        let problem = nanoseconds(text, [None; 3]).unwrap_err();
        assert!(problem.starts_with("line 3: it ends before the column Application"), "{problem}");
    }

    #[test]
    fn any_options_that_leave_one_swap_chain_choose_it() {
        for (choice, frames) in [
            ([Some("space bees"), None, None], vec![8_250_000, 4_000_001]),
            ([None, None, Some("0xb1")], vec![16_500_000]),
            ([Some("dwm.exe"), Some("2"), Some("0xB2")], vec![33_000_000]),
        ] {
            assert_eq!(nanoseconds(DESKTOP, choice), Ok(frames));
        }
    }

    #[test]
    fn the_swap_chains_are_listed_when_the_options_leave_several_or_none() {
        let listed = |choice| -> Vec<String> {
            let problem = nanoseconds(DESKTOP, choice).unwrap_err();
            problem.lines().skip(1).map(|line| line.trim().to_owned()).collect()
        };
        let all = [
            "2 frames: --program \"Space Bees.exe\" --process 7 --swap-chain 0xA1",
            "1 frames: --program dwm.exe --process 2 --swap-chain 0xB1",
            "1 frames: --program dwm.exe --process 2 --swap-chain 0xB2",
            "1 frames: --program dwm.exe --process 3 --swap-chain 0xB2",
        ];
        assert_eq!(listed([None; 3]), all);
        assert_eq!(listed([Some("dwm"), None, None]), all[1..]);
        assert_eq!(listed([Some("wasps"), None, None]), all);
    }

    #[test]
    fn a_row_that_cannot_be_read_is_named_by_its_line() {
        for row in ["bees,-1,0", "bees,,0", "bees,NaN,0", "bees,1e99,0", "bees", "bees,16,6,0"] {
            let text = format!("//OS=\nApplication,MsBetweenPresents,Dropped\nbees,1,0\n\n{row}\n");
            let problem = nanoseconds(&text, [None; 3]).unwrap_err();
            assert!(problem.starts_with("line 5: "), "{problem}");
        }
        assert!(nanoseconds("MsBetweenPresents\n", [None; 3]).unwrap_err().contains("no frames"));
    }

    #[test]
    fn a_list_of_nanoseconds_is_no_capture_whatever_its_heading() {
        for text in
            ["# Taken from a column, MsBetweenPresents\n16666667\n", "FrameTime\n16666667\n"]
        {
            assert!(Capture::find(text).is_none());
        }
    }
}
