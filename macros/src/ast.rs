//! An item together with its arguments.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, DeriveInput, FnArg, Ident, ItemFn, Result, Type};

use crate::attr::{Args, Vocabulary};

pub struct System {
    pub args: Args,
    pub function: ItemFn,
}

impl System {
    /// The name by which others order it.
    pub fn marker(&self) -> &Ident {
        self.args.name.as_ref().unwrap_or(&self.function.sig.ident)
    }

    pub fn parameter_types(&self) -> impl Iterator<Item = &Type> {
        self.function.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(parameter) => Some(&*parameter.ty),
            FnArg::Receiver(_) => None,
        })
    }
}

/// A struct or an enum that one of the derives, or `#[singleton]`, is on.
pub struct Data {
    pub args: Args,
    pub input: DeriveInput,
}

impl Data {
    pub fn name(&self) -> String {
        self.input.ident.unraw().to_string()
    }

    pub fn is_generic(&self) -> bool {
        !self.input.generics.params.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derive {
    Component,
    Event,
    States,
    Action,
    Bundle,
    Lerp,
    Checksum,
}

impl Derive {
    pub fn vocabulary(self) -> Vocabulary {
        match self {
            Self::Component => Vocabulary("component", &["transient", "crate"]),
            Self::Event => Vocabulary("event", &["transient", "crate"]),
            Self::States => Vocabulary("states", &["crate"]),
            Self::Action => Vocabulary("action", &["crate"]),
            Self::Bundle => Vocabulary("bundle", &["crate"]),
            Self::Lerp => Vocabulary("lerp", &["crate"]),
            Self::Checksum => Vocabulary("checksum", &["crate"]),
        }
    }
}

/// Reads every helper attribute of one name into `args`.
pub fn read_helpers(
    args: &mut Args,
    attributes: &[Attribute],
    vocabulary: &Vocabulary,
) -> Result<()> {
    let mut helpers = attributes.iter().filter(|attribute| attribute.path().is_ident(vocabulary.0));
    helpers.try_for_each(|helper| args.read(helper.meta.require_list()?.tokens.clone(), vocabulary))
}

/// A type or a path as a person would write it, for a message.
pub fn spelled(tokens: &impl ToTokens) -> String {
    let tidy = [
        (" :: ", "::"),
        (":: ", "::"),
        (" < ", "<"),
        (" <", "<"),
        (" >", ">"),
        ("& ", "&"),
        (" ,", ","),
    ];
    let text = tokens.to_token_stream().to_string().replace('\n', " ");
    tidy.iter().fold(text, |text, (loose, tight)| text.replace(loose, tight))
}
