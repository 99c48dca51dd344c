//! Finds calls such as `x.sin()` in a system's body, and has the runtime judge each.
//!
//! Only the compiler knows whether `x` is a float, and whether the system's group is in a tick. So each
//! call gets a probe beside it, in code that never runs. `runtime/src/private/std_maths.rs` answers it.

use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, Item, Path, parse_quote};

use super::shown_at;
use crate::ast::{System, find_word};

/// The methods of `f32` and `f64` whose results the standard library leaves to the platform.
const FUNCTIONS: [&str; 26] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "exp",
    "exp2", "exp_m1", "hypot", "ln", "ln_1p", "log", "log10", "log2", "powf", "powi", "sin",
    "sin_cos", "sinh", "tan", "tanh",
];

/// Adds the probes. A body that names no such function, or that has a syntax error, is left as it is.
pub fn guard(system: &mut System) {
    let (Some(group), body) = (&system.args.parent, &mut system.function.body) else { return };
    if FUNCTIONS.iter().any(|name| find_word(body, name).is_some())
        && let Ok(mut block) = syn::parse2::<Block>(body.to_token_stream())
    {
        Probes { krate: system.args.krate(), group }.visit_block_mut(&mut block);
        let (statements, span) = (block.stmts, body.span());
        *body = Group::new(body.delimiter(), quote!(#(#statements)*));
        body.set_span(span);
    }
}

struct Probes<'a> {
    krate: Path,
    group: &'a Path,
}

impl VisitMut for Probes<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        let probe = called(expression).map(|(name, receiver)| self.probe(name, &receiver));
        visit_mut::visit_expr_mut(self, expression);
        if let Some(probe) = probe {
            // A tuple, unlike a block, keeps the expression's temporaries alive as long as before.
            *expression = parse_quote!((#probe, #expression).1);
        }
    }

    /// A function that is declared in the body may be for any phase.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}

impl Probes<'_> {
    /// The branch ends in a panic, so that the receiver may move a value and be written again after it.
    fn probe(&self, name: &Ident, receiver: &TokenStream) -> TokenStream {
        let Self { krate, group } = self;
        let call = shown_at(name.span(), quote!(__receiver.in_a_tick()));
        quote! {
            if false {
                use #krate::__private::{self as __tickwork, fallback::*};
                match __tickwork::StdMaths::<
                    { __tickwork::refuses_std_maths(__tickwork::Probe::<(#group,)>::NODE) },
                    _,
                >(&(#receiver)) {
                    #[deny(deprecated)]
                    __receiver => #call,
                }
                ::core::unreachable!()
            }
        }
    }
}

/// The function and the receiver of `x.sin()`. For `f32::sin` the receiver is a value of that type.
fn called(expression: &Expr) -> Option<(&Ident, TokenStream)> {
    let (name, receiver) = match expression {
        Expr::MethodCall(call) => (&call.method, call.receiver.to_token_stream()),
        Expr::Path(path) => match path.path.segments.iter().collect::<Vec<_>>()[..] {
            [float, function] if float.ident == "f32" || float.ident == "f64" => {
                (&function.ident, quote!(#float::MAX))
            }
            _ => return None,
        },
        _ => return None,
    };
    FUNCTIONS.iter().any(|function| name == function).then_some((name, receiver))
}
