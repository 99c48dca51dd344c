//! The headline frame as a bar chart in SVG.

use std::fmt::Write;

use common::measure::Engine;
use common::report::{Row, digits};

const LABELS: f64 = 250.0;
const BARS: f64 = 390.0;
const PITCH: f64 = 28.0;
const TOP: f64 = 48.0;

const OURS: &str = "#0b6bcb";
const THEIRS: &str = "#9aa4af";

/// The chart, if the rows that it draws were measured.
pub fn svg(rows: &[Row]) -> Option<String> {
    let row = |name| rows.iter().find(|row| row.workload.name == name);
    let (frame, helpers) = (row("frame-10k")?, row("helpers-10k")?);
    let (peer, with_kernel) = row("kernel-10k")?.best_peer()?;
    let mut bars = vec![
        ("tickwork with vector helpers".into(), helpers.figures.of(Engine::Tickwork)?, OURS),
        ("tickwork".into(), frame.figures.of(Engine::Tickwork)?, OURS),
        (format!("{peer} given our kernel"), with_kernel, THEIRS),
    ];
    for peer in Engine::PEERS {
        bars.push((peer.to_string(), frame.figures.of(peer)?, THEIRS));
    }
    bars.sort_by(|a, b| a.1.total_cmp(&b.1));
    let longest = bars.last()?.1;

    let (mut body, mut y) = (String::new(), TOP);
    for (label, figure, colour) in bars {
        let (width, baseline) = (BARS * figure / longest, y + 15.0);
        writeln!(
            body,
            r#"<text x="{}" y="{baseline}" text-anchor="end">{label}</text>
<rect x="{LABELS}" y="{y}" width="{width:.1}" height="20" fill="{colour}"/>
<text x="{:.1}" y="{baseline}">{}</text>"#,
            LABELS - 10.0,
            LABELS + width + 8.0,
            digits(figure),
        )
        .expect("a string has room");
        y += PITCH;
    }
    Some(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{}" font-family="sans-serif" font-size="14" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="28" font-weight="bold">One frame of 10,000 entities: nanoseconds per entity, lower is better</text>
{body}</svg>
"##,
        y + 8.0,
    ))
}
