//! Reads the arguments of an attribute.

use proc_macro2::{Span, TokenStream, TokenTree};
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
    pub every: Option<Expr>,
    pub repeat: Option<Expr>,
    pub on_create: Option<Expr>,
    pub on_destroy: Option<Expr>,
    pub tags: Vec<Type>,
    pub name: Option<Ident>,
    version: Option<LitInt>,
    /// From `from`: the types of the versions before this one, oldest first.
    pub older: Vec<Type>,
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
pub const SINGLETON: Vocabulary =
    Vocabulary("singleton", &["manual", "transient", "name", "version", "from", "crate"]);
pub const CHECKSUM_FIELD: Vocabulary = Vocabulary("checksum", &["skip"]);
pub const LERP_FIELD: Vocabulary = Vocabulary("lerp", &["skip"]);
/// How `#[singleton]` hands its arguments to its derive.
pub const SINGLETON_HELPER: &str = "singleton_arguments";
pub const BUILT_IN: &str = "__built_in";

impl Args {
    /// Returns the first mistake but reads on, so that `name` and `crate` still serve a stub.
    pub fn read(&mut self, tokens: TokenStream, vocabulary: &Vocabulary) -> Result<()> {
        let arguments = |input: ParseStream<'_>| {
            let mut outcome = Ok(());
            while !input.is_empty() {
                let read = self.argument(input, vocabulary).and_then(|()| separator(input));
                if read.is_err() {
                    while !input.is_empty() && separator(input).is_err() {
                        input.parse::<TokenTree>()?;
                    }
                }
                outcome = outcome.and(read);
            }
            outcome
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

    pub fn version(&self) -> u32 {
        self.version.as_ref().and_then(|version| version.base10_parse().ok()).unwrap_or(1)
    }

    /// The version of the first type in `from`; `None` if that would be below 1.
    pub fn oldest_version(&self) -> Option<u32> {
        let count = u32::try_from(self.older.len()).ok()?;
        self.version().checked_sub(count).filter(|&oldest| oldest > 0)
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
            let continued = self.given.last().filter(|last| takes_list(&last.to_string()));
            let is_bare = input.is_empty() || input.peek(Token![,]) || input.peek(Token![::]);
            let message = vocabulary.unknown(&word, continued.filter(|_| is_bare));
            // Read on as the likely argument, so that what it names still counts as used.
            if let Some(likely) = vocabulary.likely(&word) {
                _ = self.value(input, &Ident::new(likely, key.span()));
            }
            return Err(Error::new(key.span(), message));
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
        self.value(input, &key)
    }

    fn value(&mut self, input: ParseStream<'_>, key: &Ident) -> Result<()> {
        let word = key.to_string();
        let is_flag = matches!(
            word.as_str(),
            "first" | "last" | "parallel" | "manual" | "transient" | "input" | "skip" | BUILT_IN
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
                let message = format!("write `{word} = …`, with {}", expected(&word));
                return Err(Error::new(key.span(), format!("`{word}` needs a value; {message}")));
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
            "every" => self.every = Some(count_or_constant(input, &word)?),
            "repeat" => self.repeat = Some(count_or_constant(input, &word)?),
            "name" => self.name = Some(name(input, &word)?),
            "version" => self.version = Some(count(input, &word)?),
            "from" => self.older = list(input, &word, name)?,
            "crate" => self.krate = Some(name(input, &word)?),
            _ => self
                .filters
                .extend(list(input, &word, name)?.into_iter().map(|ty| (key.clone(), ty))),
        }
        Ok(())
    }
}

fn separator(input: ParseStream<'_>) -> Result<()> {
    if input.is_empty() || input.parse::<Option<Token![,]>>()?.is_some() {
        return Ok(());
    }
    Err(input.error("expected a `,` before this"))
}

/// What the value of an argument is.
fn expected(word: &str) -> &'static str {
    match word {
        "group" | "parent" => "the name of a phase or a group",
        "before" | "after" => "the name of a system or a group, or a `[list]` of them",
        "with" | "without" | "added" | "changed" => "a component, or a `[list]` of them",
        "run_if" => "a function, or a `[list]` of them",
        "on_enter" | "on_exit" => "a state, such as `Screen::Menu`",
        "on_create" | "on_destroy" => "a function",
        "from" => "the type of an older version, or a `[list]` of them",
        "every" | "repeat" | "version" => "a whole number from 1 up",
        "tag" => "a type, or a `[list]` of them",
        "crate" => "the path of the tickwork crate",
        _ => "a name",
    }
}

fn takes_list(word: &str) -> bool {
    matches!(
        word,
        "before" | "after" | "with" | "without" | "added" | "changed" | "run_if" | "tag" | "from"
    )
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
    let span = input.span();
    input.parse().map_err(|_| Error::new(span, format!("`{word}` takes {}", expected(word))))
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
        separator(&content)?;
    }
    Ok(items)
}

/// The runtime checks a constant's value.
fn count_or_constant(input: ParseStream<'_>, word: &str) -> Result<Expr> {
    match input.fork().parse() {
        Ok(Expr::Lit(_) | Expr::Unary(_)) | Err(_) => {
            count(input, word).map(|number| parse_quote!(#number))
        }
        Ok(_) => input.parse(),
    }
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

    /// The argument that an unknown word probably stands for.
    fn likely(&self, word: &str) -> Option<&'static str> {
        let synonym = [("group", "parent"), ("parent", "group"), ("phase", "group")]
            .into_iter()
            .find(|(wrong, right)| *wrong == word && self.1.contains(right));
        let nearest = self.1.iter().map(|known| (distance(word, known), *known)).min();
        let near =
            nearest.filter(|(edits, _)| *edits <= 1 + word.len() / 4).map(|(_, known)| known);
        synonym.map(|(_, right)| right).or(near)
    }

    /// `continued` is the argument before it, if this could be meant as one more of its values.
    fn unknown(&self, word: &str, continued: Option<&Ident>) -> String {
        let placement = ["group", "parent"].into_iter().find(|known| self.1.contains(known));
        let fix = match (self.likely(word), continued, placement) {
            _ if word == "repeat" && self.0 == "system" => {
                "only a group can `repeat`, so put this system in a `#[group(repeat = …)]`"
                    .to_owned()
            }
            (Some(known), ..) => format!("did you mean `{known}`?"),
            (_, Some(list), _) => format!("several names go in brackets: `{list} = [a, b]`"),
            (.., Some(placement)) if word.starts_with(char::is_uppercase) => {
                format!("did you mean `{placement} = {word}`?")
            }
            _ => self.listing(),
        };
        format!("unknown argument `{word}`; {fix}")
    }
}

/// The number of letters to insert, delete or replace, where swapping two neighbours counts once.
fn distance(from: &str, to: &str) -> usize {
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
