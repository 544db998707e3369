//! What a declaration says, and how it is read. Expressions and types stay tokens.

use heck::{ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::format_ident;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Result, Token, Visibility, braced};

pub(crate) struct Declarations {
    /// The path of `isopass_ir`.
    pub(crate) ir: TokenTree,
    pub(crate) all: Vec<Declaration>,
}

pub(crate) struct Declaration {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) name: Ident,
    /// The op's full name. A family has none.
    pub(crate) op_name: Option<LitStr>,
    /// The family whose parts come first.
    pub(crate) family: Option<Ident>,
    pub(crate) parts: Vec<Part>,
    /// The methods of `OpDef` to call, with their arguments.
    pub(crate) calls: Vec<(Ident, Group)>,
}

pub(crate) struct Part {
    pub(crate) attributes: Vec<Attribute>,
    /// The keyword. For all but properties and mixed lists, it is the method of `OpDef` that adds the part.
    pub(crate) keyword: Ident,
    pub(crate) kind: Kind,
    /// The name in MLIR.
    pub(crate) name: Ident,
    /// What a property is read as.
    pub(crate) rust_type: Option<TokenStream>,
    /// For a mixed list, the name of its property.
    pub(crate) constraint: TokenStream,
    pub(crate) default: Option<TokenStream>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Operand(Arity),
    Result(Arity),
    Region(Arity),
    Successor(Arity),
    Prop { optional: bool },
    Flag,
    Mixed,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arity {
    One,
    Optional,
    Variadic,
}

impl Declaration {
    /// The first paragraph of the documentation, as one line with no full stop.
    pub(crate) fn summary(&self) -> String {
        let lines = self.attributes.iter().filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
                Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
                _ => None,
            },
            _ => None,
        });
        let paragraph: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        paragraph.join(" ").trim_end_matches('.').to_owned()
    }
}

impl Part {
    pub(crate) fn mlir_name(&self) -> String {
        self.name.unraw().to_string()
    }

    /// The name of its accessor, and of its parameter in the builder.
    pub(crate) fn accessor(&self) -> Ident {
        let snake_case = self.mlir_name().to_snake_case();
        syn::parse_str(&snake_case).unwrap_or_else(|_| Ident::new_raw(&snake_case, self.name.span()))
    }

    /// The name of the constant that holds its number.
    pub(crate) fn number(&self) -> Ident {
        format_ident!("{}", self.mlir_name().to_shouty_snake_case())
    }

    /// The same for the property of a mixed list.
    pub(crate) fn array_number(&self) -> Ident {
        format_ident!("{}", self.constraint.to_string().to_shouty_snake_case())
    }
}

impl Parse for Declarations {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (ir, mut all) = (input.parse()?, Vec::new());
        while !input.is_empty() {
            all.push(input.parse()?);
        }
        Ok(Self { ir, all })
    }
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let (visibility, keyword, name): (_, Ident, _) = (input.parse()?, input.parse()?, input.parse()?);
        let op_name = match &*keyword.to_string() {
            "op" => input.parse::<Token![=]>().and_then(|_| input.parse()).map(Some)?,
            "family" => None,
            _ => return Err(Error::new(keyword.span(), "expected `op` or `family`")),
        };
        let family = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        let inside;
        braced!(inside in input);
        let (mut parts, mut calls) = (Vec::new(), Vec::new());
        while !inside.is_empty() && !inside.peek(Token![.]) {
            parts.push(inside.parse()?);
        }
        while !inside.is_empty() {
            inside.parse::<Token![.]>()?;
            calls.push((inside.parse()?, inside.parse()?));
        }
        Ok(Self { attributes, visibility, name, op_name, family, parts, calls })
    }
}

impl Parse for Part {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let keyword: Ident = input.parse()?;
        let kind = match &*keyword.to_string() {
            "operand" => Kind::Operand(Arity::One),
            "optional_operand" => Kind::Operand(Arity::Optional),
            "variadic_operand" => Kind::Operand(Arity::Variadic),
            "result" => Kind::Result(Arity::One),
            "optional_result" => Kind::Result(Arity::Optional),
            "variadic_result" => Kind::Result(Arity::Variadic),
            "region" => Kind::Region(Arity::One),
            "variadic_region" => Kind::Region(Arity::Variadic),
            "successor" => Kind::Successor(Arity::One),
            "variadic_successor" => Kind::Successor(Arity::Variadic),
            "prop" => Kind::Prop { optional: false },
            "optional_prop" => Kind::Prop { optional: true },
            "flag" => Kind::Flag,
            "mixed" => Kind::Mixed,
            _ => {
                return Err(Error::new(
                    keyword.span(),
                    "expected a part, such as `operand`, or `.method(...)`",
                ));
            }
        };
        let name = input.call(Ident::parse_any)?;
        let rust_type = match input.parse::<Option<Token![as]>>()? {
            Some(_) => Some(quote::ToTokens::into_token_stream(input.parse::<syn::Type>()?)),
            None => None,
        };
        let mut constraint = TokenStream::new();
        if !matches!(kind, Kind::Flag | Kind::Successor(_)) {
            input.parse::<Token![:]>()?;
            constraint = expression(input)?;
        }
        let default = input.parse::<Option<Token![=]>>()?.map(|_| expression(input)).transpose()?;
        input.parse::<Token![;]>()?;
        Ok(Self { attributes, keyword, kind, name, rust_type, constraint, default })
    }
}

/// The tokens up to the next `=` or `;` outside brackets.
fn expression(input: ParseStream<'_>) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.peek(Token![;]) && !input.peek(Token![=]) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    Ok(tokens)
}
