//! Names the typing mistake behind a syntax error. The parser says only what it expected, which after a
//! character that cannot be seen, or a fraction in place of an integer, points at the wrong cause.

use ron::error::Error;

/// The likely cause of `error`, at which the parser stopped between `before` and `after`.
pub(super) fn explain(error: &Error, before: &str, after: &str) -> Option<String> {
    // These have judged a whole name or value, so the text after it is not to blame.
    if matches!(
        error,
        Error::Message(_)
            | Error::InvalidValueForType { .. }
            | Error::ExpectedDifferentLength { .. }
            | Error::ExpectedDifferentStructName { .. }
            | Error::DuplicateStructField { .. }
    ) {
        return None;
    }
    let Some(next) = after.chars().next() else {
        return Some("the file ends too soon; look for an unclosed bracket or comment".to_owned());
    };
    let follows_digit = |text: &str| text.ends_with(|it: char| it.is_ascii_digit());
    let last_word = before.rsplit(|it: char| !it.is_ascii_alphanumeric() && it != '.').next()?;
    let follows_integer = follows_digit(before) && last_word.bytes().all(|it| it.is_ascii_digit());
    let expectation = error.to_string();
    let code = format!("U+{:04X}", u32::from(next));
    Some(match next {
        '.' | 'e' | 'E' if follows_integer => {
            "this must be a whole number, with no fraction or exponent".to_owned()
        }
        '0'..='9' if before.strip_suffix(',').is_some_and(follows_digit) => {
            "there is one number too many here; a fraction takes a point, as in 1.5".to_owned()
        }
        '=' => "a `:` goes between a name and its value, not a `=`".to_owned(),
        ':' if before.ends_with('"') && *error == Error::ExpectedComma => {
            "a field's name takes no quotes, as in `(damage: 3)`".to_owned()
        }
        _ if *error == Error::ExpectedChar && before.contains('\'') => {
            "a string goes in double quotes, and single quotes hold one character".to_owned()
        }
        '\u{1b}' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {
            format!("there is an invisible character here, {code}; delete it")
        }
        _ if next.is_whitespace() && !next.is_ascii() => {
            format!("there is a special space here, {code}; replace it with a plain space")
        }
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => {
            format!("`{next}` is a typographic quote; write a plain `\"`")
        }
        '−' | '–' | '—' => format!("`{next}` is a typographic dash; write a plain `-`"),
        '#' | ';' if before.rsplit('\n').next()?.trim().is_empty() && !after.starts_with("#!") => {
            format!("a comment begins with `//`, not with `{next}`")
        }
        _ if expectation.starts_with("Expected") && *error != Error::ExpectedStringEnd => {
            format!("{expectation}, but found `{}`", after.trim_start().chars().next()?)
        }
        _ => return None,
    })
}
