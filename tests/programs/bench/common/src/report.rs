//! The figures as Markdown tables, and their place in the manual.

use std::fmt::Write;

use crate::measure::{Engine, Figures};
use crate::workload::Workload;

/// A workload that has been measured.
pub struct Row {
    pub workload: Workload,
    pub figures: Figures,
}

impl Row {
    pub fn best_peer(&self) -> Option<(Engine, f64)> {
        self.figures.best(|engine| Engine::PEERS.contains(&engine))
    }

    fn baseline(&self) -> Option<(Engine, f64)> {
        self.figures.best(|engine| engine != Engine::Tickwork)
    }

    /// How many times tickwork's figure goes into `figure`.
    pub fn lead_over(&self, figure: f64) -> Option<f64> {
        self.figures.of(Engine::Tickwork).map(|ours| figure / ours)
    }
}

/// A figure to three digits.
pub fn digits(figure: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].into_iter().filter(|&limit| figure < limit).count();
    format!("{figure:.decimals$}")
}

pub fn cell(figure: Option<f64>) -> String {
    figure.map_or_else(|| "–".into(), digits)
}

pub fn ratio(lead: Option<f64>) -> String {
    lead.map_or_else(|| "–".into(), |lead| format!("{lead:.2}×"))
}

/// A Markdown table, or nothing if there are no rows.
pub fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut text = String::new();
    for row in rows {
        if text.is_empty() {
            text = format!("| {} |\n|{}\n", head.join(" | "), "---|".repeat(head.len()));
        }
        writeln!(text, "| {} |", row.join(" | ")).expect("a string has room");
    }
    text
}

/// The workloads that the peers take part in.
pub fn peers(rows: &[Row]) -> String {
    let engines = [[Engine::Tickwork].as_slice(), &Engine::PEERS, &[Engine::Arrays]].concat();
    let names: Vec<_> = engines.iter().map(Engine::to_string).collect();
    let names = names.iter().map(String::as_str);
    let head: Vec<_> = ["Workload"].into_iter().chain(names).chain(["Lead"]).collect();
    let cells = |row: &Row| {
        let (_, best) = row.best_peer()?;
        let mut cells = vec![row.workload.title.clone()];
        cells.extend(engines.iter().map(|&engine| cell(row.figures.of(engine))));
        cells.push(ratio(row.lead_over(best)));
        Some(cells)
    };
    table(&head, rows.iter().filter_map(cells))
}

/// The workloads that hold tickwork against a baseline.
pub fn baselines<'a>(rows: impl IntoIterator<Item = &'a Row>) -> String {
    let cells = |row: &Row| {
        let (baseline, figure) = row.baseline().filter(|_| row.best_peer().is_none())?;
        Some(vec![
            row.workload.title.clone(),
            cell(row.figures.of(Engine::Tickwork)),
            format!("{} ({baseline})", digits(figure)),
            ratio(row.lead_over(figure)),
        ])
    };
    table(&["Workload", "tickwork", "Baseline", "Lead"], rows.into_iter().filter_map(cells))
}

/// `page` with `text` between its `<!-- name -->` and `<!-- /name -->`.
pub fn splice(page: &str, name: &str, text: &str) -> Result<String, String> {
    let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let parts =
        page.split_once(&open).and_then(|(head, rest)| Some((head, rest.split_once(&close)?.1)));
    let (head, tail) =
        parts.ok_or_else(|| format!("the page lacks `{open}` and then `{close}`"))?;
    Ok(format!("{head}{open}\n\n{text}\n{close}{tail}"))
}
