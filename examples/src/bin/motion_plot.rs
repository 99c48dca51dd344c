//! Plots how far an entity at a steady speed is seen to move in each frame.
//!
//! It writes `docs/motion.svg`, or the path given.

use std::error::Error;
use std::fmt::{self, Write};
use std::path::PathBuf;

use tickwork::prelude::*;

const FRAMES: u32 = 60;
/// Frames before the first tick's motion is drawn.
const WARM_UP: u32 = 3;

/// The size of a panel, and the room to its left and above it.
const PANEL: (u32, u32) = (330, 90);
const MARGIN: (u32, u32) = (40, 40);
/// The distance at a panel's top, in even strides.
const TOP: f64 = 2.5;

struct Screen {
    title: &'static str,
    fps: f64,
    /// How far a frame's measured end may be from its true one, in frames.
    jitter: f64,
}

const SCREENS: [Screen; 2] = [
    Screen { title: "144 fps", fps: 144.0, jitter: 0.0 },
    Screen { title: "59.94 fps, timed with jitter", fps: 59.94, jitter: 0.045 },
];

struct Method {
    title: &'static str,
    colour: &'static str,
    interpolate: bool,
    lock: bool,
}

const METHODS: [Method; 3] = [
    Method { title: "No interpolation", colour: "#c0392b", interpolate: false, lock: false },
    Method { title: "Interpolation", colour: "#1f6fb2", interpolate: true, lock: false },
    Method {
        title: "Interpolation and rate lock",
        colour: "#1e8449",
        interpolate: true,
        lock: true,
    },
];

#[system(group = FixedStep)]
fn glide(transform: &mut LocalTransform, time: &EcsTime) {
    transform.position.x += time.delta();
}

/// The distance drawn in each frame, where 1 is an even stride.
fn strides(screen: &Screen, method: &Method) -> Result<Vec<f64>, Box<dyn Error>> {
    let mut config = FixedConfig::default();
    if method.lock {
        config.set_rate_lock(5, 0.1);
    }
    let mut app = App::builder().singleton(config).build()?;
    let entity = app.world_mut().spawn(LocalTransform::IDENTITY);

    let mut random = fastrand::Rng::with_seed(3);
    let (mut clock, mut seen_at, mut strides) = (0.0, 0.0, Vec::new());
    for frame in 1..=WARM_UP + FRAMES {
        let now = (f64::from(frame) + screen.jitter * (2.0 * random.f64() - 1.0)) / screen.fps;
        app.tick_fixed(now - clock);
        clock = now;

        let world = app.world();
        let position = if method.interpolate {
            world.get::<RenderTransform>(entity).map(|transform| transform.position)
        } else {
            world.get::<LocalTransform>(entity).map(|transform| transform.position)
        };
        let x = f64::from(position.ok_or("the entity has no transform")?.x);
        if frame > WARM_UP {
            strides.push((x - seen_at) * screen.fps);
        }
        seen_at = x;
    }
    Ok(strides)
}

fn draw_panel(svg: &mut String, title: &str, colour: &str, strides: &[f64]) -> fmt::Result {
    let (width, height) = (f64::from(PANEL.0), f64::from(PANEL.1));
    let y_of = |stride: f64| height * (1.0 - stride / TOP);

    writeln!(svg, r#"<text y="-8" fill="{colour}">{title}</text>"#)?;
    for stride in [0.0, 1.0, 2.0] {
        let y = y_of(stride);
        writeln!(svg, r##"<path d="M0 {y:.0}h{width}" stroke="#ccc"/>"##)?;
        writeln!(svg, r#"<text x="-16" y="{:.0}">{stride}</text>"#, y + 4.0)?;
    }
    write!(svg, r#"<polyline fill="none" stroke="{colour}" stroke-width="1.5" points=""#)?;
    for (frame, &stride) in (0..FRAMES).zip(strides) {
        write!(
            svg,
            "{:.1},{:.1} ",
            width * f64::from(frame) / f64::from(FRAMES - 1),
            y_of(stride)
        )?;
    }
    writeln!(svg, r#""/>"#)
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).unwrap_or("docs/motion.svg".into()));
    let cell = (MARGIN.0 + PANEL.0, MARGIN.1 + PANEL.1);
    let (width, height) = (2 * cell.0 + 20, 3 * cell.1 + 60);

    let mut svg = String::new();
    write!(svg, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
    writeln!(svg, r##"font-family="sans-serif" font-size="13" fill="#333">"##)?;
    writeln!(svg, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
    for (column, screen) in (0..).zip(&SCREENS) {
        let (x, title) = (MARGIN.0 + column * cell.0, screen.title);
        writeln!(svg, r#"<text x="{x}" y="24" font-weight="bold">60 Hz at {title}</text>"#)?;
        for (row, method) in (0..).zip(&METHODS) {
            writeln!(svg, r#"<g transform="translate({x} {})">"#, 20 + MARGIN.1 + row * cell.1)?;
            draw_panel(&mut svg, method.title, method.colour, &strides(screen, method)?)?;
            writeln!(svg, "</g>")?;
        }
    }
    let caption =
        format!("Distance drawn in each of {FRAMES} frames. Smooth motion is flat, at 1.");
    writeln!(svg, r#"<text x="{}" y="{}">{caption}</text></svg>"#, MARGIN.0, height - 14)?;

    std::fs::write(&path, svg)
        .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}
