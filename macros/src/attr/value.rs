//! Parses what follows an argument's `=`.

use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, Lit, LitInt, Result, Token, Type, bracketed, parse_quote, token};

use super::spelling::spelled;

/// The input after `key =`.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub(super) input: ParseStream<'a>,
    pub(super) key: &'a Ident,
    /// What the argument takes, as an error words it.
    pub(super) expected: &'static str,
}

impl Value<'_> {
    /// One path, type or expression.
    pub(super) fn one<T: Parse>(self) -> Result<T> {
        if self.input.peek(token::Bracket) {
            return Err(self.input.error(format!("`{}` takes one name, not a list", self.key)));
        }
        self.element(self.input)
    }

    /// One path, type or expression, or several in brackets.
    pub(super) fn list<T: Parse>(self) -> Result<Vec<T>> {
        if !self.input.peek(token::Bracket) {
            self.refuse_tuple()?;
            return Ok(vec![self.element(self.input)?]);
        }
        let content;
        bracketed!(content in self.input);
        let mut elements = Vec::new();
        while !content.is_empty() {
            elements.push(self.element(&content)?);
            separator(&content)?;
        }
        Ok(elements)
    }

    /// Refuses `(A, B)` in place of `[A, B]`, except where a tuple is a type like any other.
    fn refuse_tuple(self) -> Result<()> {
        let Self { input, key, expected } = self;
        let (tuple, items): (_, Vec<_>) = match (input.fork().parse(), input.fork().parse()) {
            _ if key == "tag" || key == "from" => return Ok(()),
            (Ok(Type::Tuple(it)), _) => (it.paren_token, it.elems.iter().map(spelled).collect()),
            (_, Ok(Expr::Tuple(it))) => (it.paren_token, it.elems.iter().map(spelled).collect()),
            _ => return Ok(()),
        };
        let message = format!("`{key}` takes {expected}; write `[{}]`", items.join(", "));
        Err(Error::new(tuple.span.join(), message))
    }

    /// A literal from 1 up.
    pub(super) fn count(self) -> Result<LitInt> {
        let (span, key) = (self.input.span(), self.key);
        match self.input.parse::<LitInt>() {
            Ok(number) if number.base10_parse::<u32>().is_ok_and(|count| count > 0) => Ok(number),
            _ => {
                Err(Error::new(span, format!("`{key}` takes {}, as in `{key} = 2`", self.expected)))
            }
        }
    }

    /// A literal from 1 up, or a constant, whose value the runtime's `const` checks look at.
    pub(super) fn count_or_constant(self) -> Result<Expr> {
        match self.input.fork().parse() {
            Ok(Expr::Lit(_) | Expr::Unary(_)) | Err(_) => {
                self.count().map(|number| parse_quote!(#number))
            }
            Ok(_) => self.input.parse(),
        }
    }

    /// A literal from 0 up, or a constant.
    pub(super) fn number_or_constant(self) -> Result<Expr> {
        let (span, key) = (self.input.span(), self.key);
        match self.input.parse() {
            Ok(Expr::Lit(literal))
                if spelled(&literal).starts_with(|c: char| c.is_ascii_digit()) =>
            {
                let number: LitInt = syn::parse2(quote::ToTokens::into_token_stream(literal))?;
                Ok(parse_quote!(#number))
            }
            Ok(Expr::Lit(_) | Expr::Unary(_)) | Err(_) => {
                Err(Error::new(span, format!("`{key}` takes {}, as in `{key} = 1`", self.expected)))
            }
            constant => constant,
        }
    }

    /// Refuses a string with an error of its own, since other frameworks name systems by strings.
    fn element<T: Parse>(self, input: ParseStream<'_>) -> Result<T> {
        let Self { key, expected, .. } = self;
        if let Ok(Lit::Str(text)) = input.fork().parse() {
            let message = format!(
                "`{key}` takes a name that the compiler can check, not a string; write `{key} = {}`",
                text.value()
            );
            return Err(Error::new(text.span(), message));
        }
        let span = input.span();
        input.parse().map_err(|_| Error::new(span, format!("`{key}` takes {expected}")))
    }
}

/// Consumes a comma, or accepts the end of the input.
pub(super) fn separator(input: ParseStream<'_>) -> Result<()> {
    if input.is_empty() || input.parse::<Option<Token![,]>>()?.is_some() {
        return Ok(());
    }
    Err(input.error("expected a `,` before this"))
}
