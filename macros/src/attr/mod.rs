//! Parses the arguments of an attribute. To add an argument, give it a row in `table.rs` and, if it
//! has a value, a field in `args.rs`.

mod args;
mod spelling;
mod suggest;
mod table;
mod value;

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Ident, Result, Token};

pub use self::spelling::spelled;
pub use args::Args;
use table::Syntax;
pub use table::{BUILT_IN, Target};
use value::{Value, separator};

/// The helper attribute in which `#[singleton]` hands its arguments to its derive.
pub const SINGLETON_HELPER: &str = "singleton_arguments";

impl Args {
    /// Returns the first error, but parses the remaining arguments too: the stub that is emitted
    /// after an error still needs `name` and `crate`.
    pub fn read(&mut self, tokens: TokenStream, target: Target) -> Result<()> {
        let arguments = |input: ParseStream<'_>| {
            let mut outcome = Ok(());
            while !input.is_empty() {
                let read = self.argument(input, target).and_then(|()| separator(input));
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

    fn argument(&mut self, input: ParseStream<'_>, target: Target) -> Result<()> {
        let key = Ident::parse_any(input)
            .map_err(|error| Error::new(error.span(), suggest::listing(target)))?;
        let word = key.to_string();
        let Some(syntax) = target.syntax(&word) else {
            return Err(Error::new(key.span(), self.unknown(input, target, &key)));
        };
        if self.has(&word) {
            let fix = match syntax {
                Syntax::List(..) => format!("write one list: `{word} = [a, b]`"),
                Syntax::Flag | Syntax::One(..) => "remove one".to_owned(),
            };
            return Err(Error::new(key.span(), format!("`{word}` is given twice; {fix}")));
        }
        self.given.push(key.clone());
        self.value(input, &key, syntax)
    }

    /// Words the error for an argument that `target` does not take.
    fn unknown(&mut self, input: ParseStream<'_>, target: Target, key: &Ident) -> String {
        let word = key.to_string();
        let is_list =
            |key: &&Ident| matches!(target.syntax(&key.to_string()), Some(Syntax::List(..)));
        let is_bare = input.is_empty() || input.peek(Token![,]) || input.peek(Token![::]);
        let message =
            suggest::unknown(target, &word, self.given.last().filter(is_list).filter(|_| is_bare));
        // Parse the value as that of the likely argument. The stub then mentions what it names, so
        // the error is not followed by a warning about an unused import.
        if let Some(likely) = suggest::likely(target, &word)
            && let Some(syntax) = target.syntax(likely)
        {
            _ = self.value(input, &Ident::new(likely, key.span()), syntax);
        }
        message
    }

    fn value(&mut self, input: ParseStream<'_>, key: &Ident, syntax: Syntax) -> Result<()> {
        let message = match (syntax, input.parse::<Option<Token![=]>>()?) {
            (Syntax::Flag, None) => return Ok(()),
            (Syntax::One(expected, store) | Syntax::List(expected, store), Some(_)) => {
                return store(self, Value { input, key, expected });
            }
            (Syntax::Flag, Some(_)) => format!("`{key}` takes no value; write just `{key}`"),
            (Syntax::One(expected, _) | Syntax::List(expected, _), None) => {
                format!("`{key}` needs a value; write `{key} = …`, with {expected}")
            }
        };
        Err(Error::new(key.span(), message))
    }
}
