//! An item's part in the check of its whole crate. `runtime/src/order/numbering.rs` explains it.
//!
//! What is emitted for every entry is kept small, since even an incremental build expands and
//! resolves all of it again. What is emitted once for each page or crate may be long.

use std::mem;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::compilation::{self, Compilation};

/// The entries of one page, and the base of the digits that spell a number.
const PAGE: u32 = 16;
/// How many of the libraries that a crate names are checked with it.
const MAX_LIBRARIES: usize = 16;

/// The items that `emit` gives for the current compilation, or for `None` if there is none.
///
/// Rust does not promise that a macro's statics last from one call to the next. If they did not,
/// every entry would get the number 0, and a valid crate would not compile. So a call that finds the
/// state unused emits both versions, and a second call picks by whether the state is still there.
pub fn with_compilation(emit: impl Fn(Option<&mut Compilation>) -> TokenStream) -> TokenStream {
    let Some(mut compilation) = compilation::current() else { return emit(None) };
    let numbered = emit(Some(&mut compilation));
    if mem::replace(&mut compilation.is_used, true) {
        return numbered;
    }
    let plain = emit(None);
    quote!(__tickwork::if_state_lasts! { { #numbered } { #plain } })
}

/// The second call of [`with_compilation`].
pub fn if_state_lasts(versions: TokenStream) -> TokenStream {
    let has_lasted = compilation::current().is_some_and(|compilation| compilation.is_used);
    match versions.into_iter().nth(usize::from(!has_lasted)) {
        Some(TokenTree::Group(version)) => version.stream(),
        _ => TokenStream::new(),
    }
}

/// An expression for the crate's `Option<&CrateReport>`, in the scope of an [`entry`] if `is_numbered`.
pub fn report(is_numbered: bool) -> TokenStream {
    if is_numbered {
        lookup(&quote!(&__tickwork::CrateReport), &quote!(__TickworkCrate))
    } else {
        quote!(::core::option::Option::None)
    }
}

/// Gives `__TICKWORK_NODE` the next number.
///
/// A lookup in another module infers the type that stands for the node, which it may do only if that
/// type is `pub`. One is declared here if the item has no `public_marker`.
pub fn entry(
    compilation: &mut Compilation,
    krate: &syn::Path,
    public_marker: Option<&Ident>,
) -> TokenStream {
    let (key, number) = (compilation.key, compilation.next_number());
    let marker = public_marker.cloned().unwrap_or_else(|| format_ident!("__TickworkEntry"));
    let declaration = public_marker.is_none().then(|| {
        quote! {
            pub enum #marker {}
            #[diagnostic::do_not_recommend]
            impl #krate::Ordered for #marker {
                const NODE: __tickwork::NodeRef = __tickwork::NodeRef::new(&__TICKWORK_NODE);
            }
        }
    });
    let entry_key = entry_key(number);
    let page = number.is_multiple_of(PAGE).then(|| page(number / PAGE, &marker));
    let check = (number == 0).then(|| check_crate(key, &marker));
    quote! {
        type __TickworkCrate = __tickwork::CrateKey<#key>;
        #declaration
        impl __tickwork::Numbered<#marker> for #entry_key {}
        #page
        #check
    }
}

fn entry_key(number: u32) -> TokenStream {
    let (digit, rest) = (format_ident!("D{:X}", number % PAGE), page_key(number / PAGE));
    quote!(__tickwork::#digit<#rest>)
}

fn page_key(number: u32) -> TokenStream {
    if number == 0 { quote!(__TickworkCrate) } else { entry_key(number) }
}

fn page(number: u32, marker: &Ident) -> TokenStream {
    let (node, page) = (quote!(__tickwork::NodeRef), quote!(&'static __tickwork::Page));
    let entries = (number * PAGE..(number + 1) * PAGE).map(|at| lookup(&node, &entry_key(at)));
    let children = [2 * number + 1, 2 * number + 2].map(|at| lookup(&page, &page_key(at)));
    let value = quote!(&__tickwork::Page { entries: &[#(#entries),*], children: [#(#children),*] });
    publish(&page, &page_key(number), marker, &value)
}

/// Publishes the crate, for the crates that depend on it, and its report, for its own entries.
fn check_crate(key: u64, marker: &Ident) -> TokenStream {
    let (krate, report) =
        (quote!(&'static __tickwork::Crate), quote!(&'static __tickwork::CrateReport));
    let root = lookup(&quote!(&__tickwork::Page), &page_key(0));
    let library = |at| lookup(&krate, &quote!(__tickwork::CrateKey<{ __TICKWORK_NAMED[#at] }>));
    let libraries = (0..MAX_LIBRARIES).map(library);
    let krate = publish(&krate, &page_key(0), marker, &quote!(&__TICKWORK_CRATE));
    let report = publish(&report, &page_key(0), marker, &quote!(&__TICKWORK_REPORT));
    quote! {
        #[allow(long_running_const_eval)]
        const __TICKWORK_NAMED: [::core::primitive::u64; #MAX_LIBRARIES] = __tickwork::named_crates(#key, #root);
        const __TICKWORK_CRATE: __tickwork::Crate =
            __tickwork::Crate { key: #key, root: #root, libraries: &[#(#libraries),*] };
        #krate

        #[allow(long_running_const_eval)]
        const __TICKWORK_REPORT: __tickwork::CrateReport = __tickwork::CrateReport::of(&__TICKWORK_CRATE);
        #report

        const _: () = __tickwork::check_libraries(&__TICKWORK_REPORT);
    }
}

fn publish(
    ty: &TokenStream,
    key: &TokenStream,
    marker: &Ident,
    value: &TokenStream,
) -> TokenStream {
    quote!(impl __tickwork::Publish<#ty, #marker> for #key { const VALUE: #ty = #value; })
}

fn lookup(ty: &TokenStream, key: &TokenStream) -> TokenStream {
    quote!(__tickwork::Lookup::<#ty, #key, _>::FOUND)
}
