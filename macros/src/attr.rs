//! Reads the arguments of an attribute.

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{
    Error, Expr, Ident, Lit, LitInt, Path, Result, Token, Type, bracketed, parse_quote, token,
};

/// Every argument that any of the macros takes.
#[derive(Default)]
pub struct Args {
    /// The arguments that were given, in order.
    given: Vec<Ident>,
    /// From `group` or `parent`.
    pub parent: Option<Path>,
    pub before: Vec<Path>,
    pub after: Vec<Path>,
    /// Each entry of `with`, `without`, `added` and `changed`, with that word.
    pub filters: Vec<(Ident, Type)>,
    pub run_if: Vec<Expr>,
    pub on_enter: Option<Expr>,
    pub on_exit: Option<Expr>,
    pub every: Option<LitInt>,
    pub repeat: Option<LitInt>,
    pub on_create: Option<Expr>,
    pub on_destroy: Option<Expr>,
    pub tags: Vec<Type>,
    pub name: Option<Ident>,
    krate: Option<Path>,
}

/// The name of an attribute, and the arguments that it takes.
pub struct Vocabulary(pub &'static str, pub &'static [&'static str]);

pub const SYSTEM: Vocabulary = Vocabulary(
    "system",
    &[
        "group",
        "before",
        "after",
        "first",
        "last",
        "with",
        "without",
        "added",
        "changed",
        "run_if",
        "on_enter",
        "on_exit",
        "every",
        "parallel",
        "on_create",
        "on_destroy",
        "tag",
        "name",
        "crate",
    ],
);
pub const GROUP: Vocabulary = Vocabulary(
    "group",
    &["parent", "before", "after", "first", "last", "run_if", "every", "repeat", "tag", "crate"],
);
pub const SINGLETON: Vocabulary = Vocabulary("singleton", &["manual", "transient", "crate"]);
pub const FIELD: Vocabulary = Vocabulary("checksum", &["skip"]);
pub const BUILT_IN: &str = "__built_in";

impl Args {
    /// Reads as far as the first mistake, so that `name` and `crate` may still serve a stub.
    pub fn read(&mut self, tokens: TokenStream, vocabulary: &Vocabulary) -> Result<()> {
        let arguments = |input: ParseStream<'_>| {
            while !input.is_empty() {
                self.argument(input, vocabulary)?;
                if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                    return Err(input.error("expected `,` before the next argument"));
                }
            }
            Ok(())
        };
        arguments.parse2(tokens)
    }

    /// Where an argument was given, if it was.
    pub fn span_of(&self, argument: &str) -> Option<Span> {
        self.given.iter().find(|given| *given == argument).map(Ident::span)
    }

    pub fn has(&self, argument: &str) -> bool {
        self.span_of(argument).is_some()
    }

    /// The path of the runtime crate.
    pub fn krate(&self) -> Path {
        self.krate.clone().unwrap_or_else(|| parse_quote!(::tickwork))
    }

    fn argument(&mut self, input: ParseStream<'_>, vocabulary: &Vocabulary) -> Result<()> {
        let key = Ident::parse_any(input)
            .map_err(|error| Error::new(error.span(), vocabulary.listing()))?;
        let word = key.to_string();
        if !vocabulary.1.contains(&word.as_str()) && word != BUILT_IN {
            return Err(Error::new(key.span(), vocabulary.unknown(&word)));
        }
        if self.has(&word) {
            let fix = if takes_list(&word) {
                format!("write one list: `{word} = [a, b]`")
            } else {
                "remove one".to_owned()
            };
            return Err(Error::new(key.span(), format!("`{word}` is given twice; {fix}")));
        }
        self.given.push(key.clone());

        let is_flag = matches!(
            word.as_str(),
            "first" | "last" | "parallel" | "manual" | "transient" | "skip" | BUILT_IN
        );
        match (is_flag, input.parse::<Option<Token![=]>>()?) {
            (true, None) => return Ok(()),
            (true, Some(_)) => {
                return Err(Error::new(
                    key.span(),
                    format!("`{word}` takes no value; write just `{word}`"),
                ));
            }
            (false, None) => {
                return Err(Error::new(
                    key.span(),
                    format!("`{word}` needs a value: `{word} = …`"),
                ));
            }
            (false, Some(_)) => {}
        }
        match word.as_str() {
            "group" | "parent" => self.parent = Some(name(input, &word)?),
            "before" => self.before = list(input, &word, name)?,
            "after" => self.after = list(input, &word, name)?,
            "run_if" => self.run_if = list(input, &word, name)?,
            "tag" => self.tags = list(input, &word, name)?,
            "on_enter" => self.on_enter = Some(name(input, &word)?),
            "on_exit" => self.on_exit = Some(name(input, &word)?),
            "on_create" => self.on_create = Some(name(input, &word)?),
            "on_destroy" => self.on_destroy = Some(name(input, &word)?),
            "every" => self.every = Some(count(input, &word)?),
            "repeat" => self.repeat = Some(count(input, &word)?),
            "name" => self.name = Some(name(input, &word)?),
            "crate" => self.krate = Some(name(input, &word)?),
            _ => self
                .filters
                .extend(list(input, &word, name)?.into_iter().map(|ty| (key.clone(), ty))),
        }
        Ok(())
    }
}

fn takes_list(word: &str) -> bool {
    matches!(word, "before" | "after" | "with" | "without" | "added" | "changed" | "run_if" | "tag")
}

/// A path, type or expression, but not the string that other frameworks take.
fn name<T: Parse>(input: ParseStream<'_>, word: &str) -> Result<T> {
    if let Ok(Lit::Str(text)) = input.fork().parse() {
        let message = format!(
            "`{word}` takes a name that the compiler can check, not a string; write `{word} = {}`",
            text.value()
        );
        return Err(Error::new(text.span(), message));
    }
    if input.peek(token::Bracket) && !takes_list(word) {
        return Err(input.error(format!("`{word}` takes one name, not a list")));
    }
    input.parse()
}

fn list<T>(
    input: ParseStream<'_>,
    word: &str,
    item: fn(ParseStream<'_>, &str) -> Result<T>,
) -> Result<Vec<T>> {
    if !input.peek(token::Bracket) {
        return Ok(vec![item(input, word)?]);
    }
    let content;
    bracketed!(content in input);
    let mut items = Vec::new();
    while !content.is_empty() {
        items.push(item(&content, word)?);
        if !content.is_empty() {
            content.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

fn count(input: ParseStream<'_>, word: &str) -> Result<LitInt> {
    let span = input.span();
    match input.parse::<LitInt>() {
        Ok(number) if number.base10_parse::<u32>().is_ok_and(|count| count > 0) => Ok(number),
        _ => Err(Error::new(
            span,
            format!("`{word}` takes a whole number from 1 up, as in `{word} = 2`"),
        )),
    }
}

impl Vocabulary {
    fn listing(&self) -> String {
        format!("`#[{}]` takes: {}", self.0, self.1.join(", "))
    }

    fn unknown(&self, word: &str) -> String {
        let synonym = [("group", "parent"), ("parent", "group"), ("phase", "group")]
            .into_iter()
            .find(|(wrong, right)| *wrong == word && self.1.contains(right));
        let nearest = self.1.iter().map(|known| (distance(word, known), *known)).min();
        let near =
            nearest.filter(|(edits, _)| *edits <= 1 + word.len() / 4).map(|(_, known)| known);
        match synonym.map(|(_, right)| right).or(near) {
            _ if word == "repeat" && self.0 == "system" => {
                "only a group can `repeat`; put this system in a `#[group(repeat = …)]`".to_owned()
            }
            Some(known) => format!("unknown argument `{word}`; did you mean `{known}`?"),
            None => format!("unknown argument `{word}`; {}", self.listing()),
        }
    }
}

/// The number of letters to insert, delete or replace.
fn distance(from: &str, to: &str) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for (done, a) in from.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (at, b) in to.bytes().enumerate() {
            let best = (diagonal + usize::from(a != b)).min(row[at] + 1).min(row[at + 1] + 1);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[to.len()]
}
