//! The function that starts to build the op.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::declaration::{Arity, Declaration, Kind};
use crate::view::prop_type;

/// It takes the operands, the successors and the properties that must be given, in the order of the declaration.
/// A member of a family has none of its own, since the macro does not see the family's parts.
pub(crate) fn function(ir: &TokenTree, declaration: &Declaration) -> Option<TokenStream> {
    if declaration.family.is_some() {
        return None;
    }
    let [rewriter, key] = ["rewriter", "key"].map(|name| Ident::new(name, Span::mixed_site()));
    let (mut parameters, mut steps) = (TokenStream::new(), TokenStream::new());
    for part in &declaration.parts {
        let (name, number) = (part.accessor(), part.number());
        let (ty, step) = match part.kind {
            Kind::Operand(Arity::One) => (quote!(#ir::Value), quote!(.operand(#name))),
            Kind::Operand(Arity::Optional) => (quote!(Option<#ir::Value>), quote!(.operands(#name))),
            Kind::Operand(Arity::Variadic) => {
                (quote!(&[#ir::Value]), quote!(.operands(#name.iter().copied())))
            }
            Kind::Successor(Arity::One) => (quote!(#ir::Block), quote!(.successor(#name))),
            Kind::Successor(_) => (quote!(&[#ir::Block]), quote!(.successors(#name.iter().copied()))),
            Kind::Prop { optional: false } if part.default.is_none() => {
                (prop_type(ir, part), quote!(.set(Self::#number, #name)))
            }
            Kind::Mixed => {
                let array = part.array_number();
                (quote!(&[#ir::Mixed]), quote!(.mixed_list(Self::#array, #name)))
            }
            Kind::Prop { .. } | Kind::Flag | Kind::Result(_) | Kind::Region(_) => continue,
        };
        parameters.extend(quote!(#name: #ty,));
        steps.extend(step);
    }
    let (key_parameter, key) = match declaration.op_name {
        Some(_) => (None, quote!(Self::KEY)),
        None => (Some(quote!(#key: #ir::def::OpKey,)), quote!(#key)),
    };
    let visibility = &declaration.visibility;
    Some(quote! {
        /// Starts to build the op. The builder takes result types that cannot be inferred, and other properties.
        #[inline]
        #visibility fn build<'r, 'a>(
            #rewriter: &'r mut #ir::Rewriter<'a>, #key_parameter #parameters
        ) -> #ir::OpBuilder<'r, 'a> {
            #rewriter.build(#key) #steps
        }
    })
}
