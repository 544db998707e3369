//! The expansion of `isopass_ir::ops!`, which documents the syntax.

mod builder;
mod declaration;
mod definition;
mod view;

use proc_macro2::TokenStream;
use quote::quote;

use declaration::Declarations;

/// Takes the path of `isopass_ir`, and then the declarations.
#[proc_macro]
pub fn expand_ops(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let Declarations { ir, all } = syn::parse_macro_input!(input);
    let mut output = TokenStream::new();
    for declaration in &all {
        let name = &declaration.name;
        let accessors = view::accessors(&ir, declaration);
        let definition = definition::function(&ir, declaration);
        let builder = builder::function(&ir, declaration);
        output.extend(view::structure(&ir, declaration));
        output.extend(quote! {
            #[allow(dead_code, reason = "a declaration gives every accessor, used or not")]
            #[allow(clippy::too_many_arguments, clippy::should_implement_trait, clippy::wrong_self_convention)]
            impl<'b> #name<'b> {
                #accessors
                #definition
                #builder
            }
        });
    }
    output.into()
}
