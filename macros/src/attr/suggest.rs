//! Words the error for an unknown argument, with a guess at what was meant.

use syn::Ident;

use super::table::Target;

pub(super) fn listing(target: Target) -> String {
    let arguments: Vec<_> = target.arguments().collect();
    format!("`#[{}]` takes: {}", target.name(), arguments.join(", "))
}

/// The argument that an unknown word probably stands for.
pub(super) fn likely(target: Target, word: &str) -> Option<&'static str> {
    let synonym = [("group", "parent"), ("parent", "group"), ("phase", "group")]
        .into_iter()
        .find(|(wrong, right)| *wrong == word && target.syntax(right).is_some());
    let nearest = target.arguments().map(|known| (edit_distance(word, known), known)).min();
    let near = nearest.filter(|(edits, _)| *edits <= 1 + word.len() / 4).map(|(_, known)| known);
    synonym.map(|(_, right)| right).or(near)
}

/// `list` is the previous argument, if `word` could be one more of its values, as in `after = a, b`.
pub(super) fn unknown(target: Target, word: &str, list: Option<&Ident>) -> String {
    let placement = ["group", "parent"].into_iter().find(|known| target.syntax(known).is_some());
    let fix = match (likely(target, word), list, placement) {
        _ if word == "repeat" && target == Target::System => {
            "only a group can `repeat`, so put this system in a `#[group(repeat = …)]`".to_owned()
        }
        (Some(known), ..) => format!("did you mean `{known}`?"),
        (_, Some(list), _) => format!("several names go in brackets: `{list} = [a, b]`"),
        (.., Some(placement)) if word.starts_with(char::is_uppercase) => {
            format!("did you mean `{placement} = {word}`?")
        }
        _ => listing(target),
    };
    format!("unknown argument `{word}`; {fix}")
}

/// The number of letters to insert, delete or replace, where swapping two neighbours counts once.
fn edit_distance(from: &str, to: &str) -> usize {
    let (from, to) = (from.as_bytes(), to.as_bytes());
    let mut rows = vec![(0..=to.len()).collect::<Vec<_>>()];
    for i in 0..from.len() {
        let mut row = vec![i + 1];
        for j in 0..to.len() {
            let replace = rows[i][j] + usize::from(from[i] != to[j]);
            let swapped = i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j];
            let swap = if swapped { rows[i - 1][j - 1] + 1 } else { usize::MAX };
            row.push(replace.min(swap).min(row[j] + 1).min(rows[i][j + 1] + 1));
        }
        rows.push(row);
    }
    rows[from.len()][to.len()]
}
