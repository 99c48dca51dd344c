//! Prints tokens for an error message.

use quote::ToTokens;

/// A type or a path as a person would write it, for a message.
pub fn spelled(tokens: &impl ToTokens) -> String {
    let tidy = [
        (" :: ", "::"),
        (":: ", "::"),
        (" < ", "<"),
        (" <", "<"),
        ("< ", "<"),
        (" >", ">"),
        ("& ", "&"),
        (" ,", ","),
    ];
    let text = tokens.to_token_stream().to_string().replace('\n', " ");
    tidy.iter().fold(text, |text, (loose, tight)| text.replace(loose, tight))
}
