//! The attributes on the parameters and the result of a function.

use isopass_ir::def::Verdict;
use isopass_ir::{Attr, Context, NamedAttr, Type};

use super::Func;
use crate::llvm::constraints::{is_pointer, scalar_of};
use crate::llvm::{ConstantRange, is_compatible_type};

/// What an attribute's value must be.
#[derive(Clone, Copy)]
enum Holds {
    Unit,
    Type,
    Integer,
    Range,
}

/// What it may be put on.
#[derive(Clone, Copy)]
enum Describes {
    Anything,
    Pointer,
    Integer,
    Integers,
}

fn rule_for(name: &[u8]) -> Option<(Holds, Describes)> {
    Some(match name {
        b"noundef" | b"inreg" | b"returned" => (Holds::Unit, Describes::Anything),
        b"signext" | b"zeroext" => (Holds::Unit, Describes::Integer),
        b"noalias" | b"readonly" | b"readnone" | b"writeonly" => (Holds::Unit, Describes::Pointer),
        b"nest" | b"nocapture" | b"nofree" | b"nonnull" => (Holds::Unit, Describes::Pointer),
        b"sret" | b"byval" | b"byref" | b"elementtype" => (Holds::Type, Describes::Pointer),
        b"inalloca" | b"preallocated" => (Holds::Type, Describes::Pointer),
        b"align" | b"dereferenceable" | b"dereferenceable_or_null" => (Holds::Integer, Describes::Pointer),
        b"alignstack" => (Holds::Integer, Describes::Anything),
        b"range" => (Holds::Range, Describes::Integers),
        _ => return None,
    })
}

const ONLY_ON_PARAMETERS: [&str; 15] = [
    "allocalign",
    "allocptr",
    "alignstack",
    "byref",
    "byval",
    "inalloca",
    "nest",
    "nocapture",
    "nofree",
    "preallocated",
    "readnone",
    "readonly",
    "returned",
    "sret",
    "writeonly",
];

pub(super) fn verify(function: Func<'_>) -> Verdict {
    let (ctx, signature) = (function.ctx(), function.signature());
    let result = signature.result(ctx);
    let lists =
        [(function.arg_attrs(), signature.params(), false), (function.res_attrs(), result.as_slice(), true)];
    for (dictionaries, types, is_result) in lists {
        let Some(dictionaries) = dictionaries else { continue };
        function.require(
            dictionaries.len() == types.len(),
            "needs one dictionary for each parameter or result",
        )?;
        for (&dictionary, &ty) in dictionaries.iter().zip(types) {
            for &entry in ctx.as_dict(dictionary).unwrap_or_default() {
                check(ctx, entry, ty, is_result).map_err(|problem| {
                    function.error(format_args!("has '{}', which {problem}", ctx.text(entry.0)))
                })?;
            }
        }
    }
    Ok(())
}

fn check(ctx: &Context, (name, value): NamedAttr, ty: Type, is_result: bool) -> Result<(), &'static str> {
    let Some(name) = ctx.bytes(name).strip_prefix(b"llvm.") else {
        return if ctx.bytes(name).contains(&b'.') { Ok(()) } else { Err("lacks a dialect's prefix") };
    };
    if is_result && ONLY_ON_PARAMETERS.iter().any(|known| known.as_bytes() == name) {
        return Err("cannot describe a result");
    }
    let Some((holds, describes)) = rule_for(name) else { return Ok(()) };
    match holds {
        Holds::Unit if value != Attr::UNIT => return Err("takes no value"),
        Holds::Type if ctx.as_type(value).is_none() => return Err("needs a type"),
        Holds::Integer if ctx.as_int(value).is_none() => return Err("needs an integer"),
        Holds::Range if !ConstantRange::is(ctx, value) => return Err("needs a #llvm.constant_range"),
        _ => {}
    }
    let fits = match describes {
        Describes::Anything => true,
        Describes::Pointer => is_pointer(ctx, ty),
        Describes::Integer => ctx.int_width(ty).is_some(),
        Describes::Integers => ctx.int_width(scalar_of(ctx, ty)).is_some(),
    };
    // A type that is not lowered yet may still become one that fits.
    if fits || !is_compatible_type(ctx, ty) { Ok(()) } else { Err("does not go with the type that it is on") }
}
