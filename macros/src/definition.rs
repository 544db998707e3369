//! The function that makes the `OpDef`.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::declaration::{Declaration, Kind, Part};

pub(crate) fn function(ir: &TokenTree, declaration: &Declaration) -> TokenStream {
    let Declaration { visibility, name, .. } = declaration;
    let parts = declaration.parts.iter().map(|part| add_part(ir, part));
    let calls = declaration.calls.iter().map(|(method, arguments)| call(ir, name, method, arguments));
    let start = |op_name: TokenStream, summary: TokenStream| match &declaration.family {
        Some(family) => quote!(#family::define(#op_name, #summary).having_parts(#family::PARTS)),
        None => quote!(#ir::def::OpDef::new(#op_name).summary(#summary)),
    };
    if declaration.op_name.is_some() {
        let summary = declaration.summary();
        let start = start(quote!(Self::KEY), quote!(#summary));
        quote! {
            /// The op's definition.
            #visibility fn definition() -> #ir::def::OpDef {
                #start #(#parts)* #(#calls)*
            }
        }
    } else {
        let start = start(quote!(name), quote!(summary));
        quote! {
            /// The definition of one op of the family.
            #visibility fn define(name: impl Into<#ir::def::Text>, summary: &'static str) -> #ir::def::OpDef {
                #start.in_family(::core::any::TypeId::of::<#name<'static>>()) #(#parts)* #(#calls)*
            }
        }
    }
}

fn add_part(ir: &TokenTree, part: &Part) -> TokenStream {
    let (keyword, name, constraint) = (&part.keyword, part.mlir_name(), &part.constraint);
    match part.kind {
        Kind::Operand(_) | Kind::Result(_) | Kind::Region(_) => quote!(.#keyword(#name, #constraint)),
        Kind::Successor(_) => quote!(.#keyword(#name)),
        Kind::Flag => quote!(.prop(#ir::def::Prop::new(#name, #ir::def::AttrConstraint::UNIT))),
        Kind::Prop { optional } => {
            let optional = optional.then(|| quote!(.optional()));
            let default = part.default.as_ref().map(|text| quote!(.default(#text)));
            quote!(.prop(#ir::def::Prop::new(#name, #constraint) #optional #default))
        }
        Kind::Mixed => {
            let array = constraint.to_string();
            quote!(.mixed_list(#name, #array))
        }
    }
}

/// A call of a method of `OpDef`. A hook that `OpDef` gives a body and an op gets the view in their place.
fn call(ir: &TokenTree, view: &Ident, method: &Ident, arguments: &Group) -> TokenStream {
    // These names must not hide those in the hook.
    let [body, op, other] = ["body", "op", "other"].map(|name| Ident::new(name, Span::mixed_site()));
    let (hook, view) = (arguments.stream(), quote!(#view::new(#body, #op)));
    let alone = quote!(move |#body, #op| #ir::def::expansion::call(#view, #hook));
    match &*method.to_string() {
        "verify" => quote!(.also_verify(#alone)),
        "verify_regions" | "speculatable_if" => quote!(.#method(#alone)),
        "fold" | "verify_symbol_uses" | "effects_by" => {
            quote!(.#method(move |#body, #op, #other| #ir::def::expansion::call_with(#view, #other, #hook)))
        }
        "syntax" => {
            let (parse, print) = split_at_comma(hook);
            quote!(.syntax(#parse, move |#other, #body, #op| #ir::def::expansion::call_with(#other, #view, #print)))
        }
        _ => quote!(.#method #arguments),
    }
}

/// The tokens before and behind the first comma that is outside brackets and outside the `|...|` of a closure.
fn split_at_comma(tokens: TokenStream) -> (TokenStream, TokenStream) {
    let (mut tokens, mut bars) = (tokens.into_iter(), 0);
    let is_before_comma = |token: &TokenTree| {
        let punctuation = if let TokenTree::Punct(punct) = token { punct.as_char() } else { ' ' };
        bars += u32::from(punctuation == '|');
        punctuation != ',' || bars == 1
    };
    (tokens.by_ref().take_while(is_before_comma).collect(), tokens.collect())
}
