//! The typed view: its struct, the numbers of its parts, and an accessor for each.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

use crate::declaration::{Arity, Declaration, Kind, Part};

/// The struct, which derefs to its family's view and in the end to `OpRef`.
pub(crate) fn structure(ir: &TokenTree, declaration: &Declaration) -> TokenStream {
    let Declaration { attributes, visibility, name, .. } = declaration;
    let base = base(ir, declaration);
    quote! {
        #(#attributes)*
        #[derive(Clone, Copy)]
        #visibility struct #name<'b>(#base<'b>);

        impl<'b> ::core::ops::Deref for #name<'b> {
            type Target = #base<'b>;

            #[inline]
            fn deref(&self) -> &#base<'b> {
                &self.0
            }
        }
    }
}

fn base(ir: &TokenTree, declaration: &Declaration) -> TokenStream {
    declaration.family.as_ref().map_or_else(|| quote!(#ir::OpRef), |family| quote!(#family))
}

pub(crate) fn accessors(ir: &TokenTree, declaration: &Declaration) -> TokenStream {
    let (visibility, name, base) = (&declaration.visibility, &declaration.name, base(ir, declaration));
    let mut output = TokenStream::new();
    // Each part's number is the count of the parts of its sort before it, as in `PARTS.operand().operands`.
    let mut counts = quote!(#base::PARTS);
    for part in &declaration.parts {
        let mut number = |constant: Ident, sort: &str, adder: &str| {
            let (sort, adder) = (format_ident!("{sort}"), format_ident!("{adder}"));
            let doc = format!("The number of `{}` among the op's {sort}.", part.mlir_name());
            output.extend(quote!(#[doc = #doc] #visibility const #constant: usize = #counts.#sort;));
            counts.extend(quote!(.#adder()));
        };
        match part.kind {
            Kind::Operand(Arity::One) => number(part.number(), "operands", "operand"),
            Kind::Operand(_) => number(part.number(), "operands", "varying_operands"),
            Kind::Result(Arity::One) => number(part.number(), "results", "result"),
            Kind::Result(_) => number(part.number(), "results", "varying_results"),
            Kind::Region(_) => number(part.number(), "regions", "region"),
            Kind::Successor(_) => number(part.number(), "successors", "successor"),
            Kind::Prop { .. } | Kind::Flag => number(part.number(), "props", "prop"),
            Kind::Mixed => {
                number(part.number(), "operands", "varying_operands");
                number(part.array_number(), "props", "prop");
            }
        }
        let (accessor, attributes, (output_type, read)) = (part.accessor(), &part.attributes, read(ir, part));
        let doc = format!("The op's `{}`.", part.mlir_name());
        let doc = if attributes.is_empty() { quote!(#[doc = #doc]) } else { quote!(#(#attributes)*) };
        output.extend(quote!(#doc #[inline] #visibility fn #accessor(self) -> #output_type { #read }));
    }
    let is_one = match &declaration.op_name {
        Some(op_name) => {
            output.extend(quote! {
                /// The op's name.
                #visibility const KEY: #ir::def::OpKey = #ir::def::OpKey::new(#op_name);
            });
            quote!(body.is(op, Self::KEY))
        }
        None => quote!(body.info(op).is_in_family(::core::any::TypeId::of::<#name<'static>>())),
    };
    quote! {
        #output

        /// How many parts of each sort it declares.
        #visibility const PARTS: #ir::def::PartCounts = #counts;

        /// Views an op that is known to be one.
        #[inline]
        #visibility fn new(body: &'b #ir::Body, op: #ir::Op) -> Self {
            Self(#base::new(body, op))
        }

        /// Views an op, if it is one.
        #[inline]
        #visibility fn of(body: &'b #ir::Body, op: #ir::Op) -> Option<Self> {
            if #is_one { Some(Self::new(body, op)) } else { None }
        }

        /// Views the op that defines a value, if it is one.
        #[inline]
        #visibility fn defining(body: &'b #ir::Body, value: #ir::Value) -> Option<Self> {
            Self::of(body, body.defining_op(value)?)
        }
    }
}

/// The type that a property is read as.
pub(crate) fn prop_type(ir: &TokenTree, part: &Part) -> TokenStream {
    part.rust_type.clone().unwrap_or_else(|| quote!(#ir::Attr))
}

/// An accessor's type and its body.
fn read(ir: &TokenTree, part: &Part) -> (TokenStream, TokenStream) {
    let number = part.number();
    let number = quote!(Self::#number);
    match part.kind {
        Kind::Operand(Arity::One) => (quote!(#ir::Value), quote!(self.single_operand(#number, Self::PARTS))),
        Kind::Operand(Arity::Optional) => {
            (quote!(Option<#ir::Value>), quote!(self.body.operand_group(self.op, #number).next()))
        }
        Kind::Operand(Arity::Variadic) => {
            (quote!(#ir::Operands<'b>), quote!(self.body.operand_group(self.op, #number)))
        }
        Kind::Result(Arity::One) => (quote!(#ir::Value), quote!(self.single_result(#number, Self::PARTS))),
        Kind::Result(Arity::Optional) => {
            (quote!(Option<#ir::Value>), quote!(self.body.result_group(self.op, #number).next()))
        }
        Kind::Result(Arity::Variadic) => {
            (quote!(#ir::Results), quote!(self.body.result_group(self.op, #number)))
        }
        Kind::Region(Arity::One) => (quote!(#ir::Region), quote!(self.body.region(self.op, #number))),
        Kind::Region(_) => (quote!(&'b [#ir::Region]), quote!(&self.body.regions(self.op)[#number..])),
        Kind::Successor(Arity::One) => (quote!(#ir::Block), quote!(self.single_successor(#number))),
        Kind::Successor(_) => {
            (quote!(#ir::Successors<'b>), quote!(self.body.successors(self.op).slice(#number..)))
        }
        Kind::Prop { optional: true } if part.default.is_none() => {
            let ty = prop_type(ir, part);
            (quote!(Option<#ty>), quote!(self.optional_prop(#number)))
        }
        Kind::Prop { .. } => (prop_type(ir, part), quote!(self.required_prop(#number))),
        Kind::Flag => (quote!(bool), quote!(self.body.prop(self.op, #number).is_some())),
        Kind::Mixed => {
            let array = part.array_number();
            (quote!(#ir::MixedList), quote!(self.body.mixed_list(self.op, #number, Self::#array)))
        }
    }
}
