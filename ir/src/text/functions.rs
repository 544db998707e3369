//! The syntax that all functions share: `private @name(%arg: type {attrs}) -> (type {attrs}) attributes {...} {...}`.

use smallvec::SmallVec;

use super::{Argument, OpParser, OpPrinter, ParseResult, RegionStyle};
use crate::definition::{AttrConstraint, Known, OpDef, Prop, RegionShape, Traits};
use crate::{Attr, AttrKind, Body, Context, Diagnostic, NamedAttr, Op, OpSpec, Type, TypeList, Value};

const SPELLED: [Known; 5] =
    [Known::SymbolName, Known::FunctionType, Known::Visibility, Known::ArgumentAttrs, Known::ResultAttrs];

/// `(%arg: type {attrs}, ...) -> (type {attrs})`
#[derive(Default)]
#[non_exhaustive]
pub struct FunctionSignature {
    /// The arguments, if they have names.
    pub arguments: SmallVec<[Argument; 4]>,
    /// The types of the arguments.
    pub inputs: TypeList,
    /// Whether the arguments end with `...`.
    pub is_variadic: bool,
    /// The types of the results.
    pub results: TypeList,
    /// An array with a dictionary for each argument, unless all are empty.
    pub input_attrs: Option<Attr>,
    /// The same for the results.
    pub result_attrs: Option<Attr>,
}

/// The dictionary behind each type of a list, if it has entries.
type Dictionaries = SmallVec<[Option<Attr>; 8]>;

fn array_of(ctx: &Context, dictionaries: &Dictionaries) -> Option<Attr> {
    let all = dictionaries.iter().map(|dictionary| dictionary.unwrap_or_else(|| ctx.dict_attr(&[])));
    dictionaries.iter().any(Option::is_some).then(|| ctx.array_attr(&all.collect::<SmallVec<[Attr; 8]>>()))
}

impl OpParser<'_> {
    /// Parses the signature of a function. The arguments are all named, or none is.
    pub fn function_signature(&mut self) -> ParseResult<FunctionSignature> {
        let (mut signature, mut dictionaries) = (FunctionSignature::default(), Dictionaries::new());
        self.delimited(b'(', b')', |p| {
            if signature.is_variadic {
                return Err(p.error("no argument may follow '...'"));
            }
            if p.peek() == b'.' && p.eat_punctuation("...") {
                signature.is_variadic = true;
                return Ok(());
            }
            if !signature.inputs.is_empty() && p.at_operand() == signature.arguments.is_empty() {
                return Err(p.error("either all arguments have names, or none has"));
            }
            let argument = if p.at_operand() { Some(p.typed_argument()?) } else { None };
            signature.inputs.push(argument.map_or_else(|| p.ty(), |argument| Ok(argument.ty))?);
            dictionaries.push(parse_dictionary(p)?);
            match argument {
                Some(mut argument) => {
                    p.argument_loc(&mut argument).map(|()| signature.arguments.push(argument))
                }
                None => p.trailing_loc().map(drop),
            }
        })?;
        signature.input_attrs = array_of(self.ctx(), &dictionaries);
        if !self.eat_punctuation("->") {
            return Ok(signature);
        }
        if self.peek() != b'(' {
            signature.results.push(self.ty()?);
            return Ok(signature);
        }
        dictionaries.clear();
        self.delimited(b'(', b')', |p| {
            signature.results.push(p.ty()?);
            parse_dictionary(p).map(|dictionary| dictionaries.push(dictionary))
        })?;
        signature.result_attrs = array_of(self.ctx(), &dictionaries);
        Ok(signature)
    }

    /// Parses the region of a function. A declaration gets one with no block.
    pub fn function_body(&mut self, spec: &mut OpSpec, arguments: &[Argument]) -> ParseResult<()> {
        if self.peek() != b'{' {
            self.absent_region(spec);
            return Ok(());
        }
        let (start, open) = (self.cursor, self.pos());
        if arguments.is_empty() && self.eat(b'{') && self.peek() == b'}' {
            return Err(
                self.error_at(open, "a function's body cannot be empty; leave out the braces to declare one")
            );
        }
        self.cursor = start;
        self.region(spec, arguments).map(drop)
    }
}

impl OpDef {
    /// Adds the properties, the region and the traits of a function.
    #[must_use]
    pub fn function(self) -> Self {
        use AttrConstraint as A;
        self.prop(Prop::new("sym_name", A::SYMBOL_NAME))
            .prop(Prop::new("function_type", A::FUNCTION_TYPE))
            .prop(Prop::new("sym_visibility", A::STRING).optional())
            .prop(Prop::new("arg_attrs", A::DICTIONARIES).optional())
            .prop(Prop::new("res_attrs", A::DICTIONARIES).optional())
            .region("body", RegionShape::Any)
            .function_like()
    }

    /// Adds the traits and the syntax of a function to an op that declares the parts of [`Self::function`] itself.
    #[must_use]
    pub fn function_like(self) -> Self {
        self.traits(Traits::FUNCTION | Traits::SYMBOL | Traits::ISOLATED)
            .syntax(parse_function, print_function)
    }
}

fn parse_function(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let ctx = p.ctx();
    let visibility = ["public", "private", "nested"].into_iter().find(|word| p.eat_keyword(word));
    let name = ctx.intern_attr(AttrKind::String { value: p.symbol_name()?, ty: None });
    let (start, signature) = (p.pos(), p.function_signature()?);
    if signature.is_variadic {
        return Err(p.error_at(start, "this kind of function cannot take '...'"));
    }
    let ty = ctx.type_attr(ctx.function_type(&signature.inputs, &signature.results));
    let values = [
        Some(name),
        Some(ty),
        visibility.map(|word| ctx.string_attr(word)),
        signature.input_attrs,
        signature.result_attrs,
    ];

    let (info, attributes) = (ctx.op_info(spec.name), p.here());
    p.attr_dict_with_keyword(spec)?;
    for (place, (known, value)) in SPELLED.into_iter().zip(values).enumerate() {
        let (name, slot) = (known.name(), info.known_slots[known as usize].map(usize::from));
        if slot.is_some_and(|slot| spec.prop(slot).is_some()) && (place < 3 || value.is_some()) {
            return Err(Diagnostic::error(
                attributes,
                format_args!("'{name}' comes from the signature, not from this list"),
            ));
        }
        match (slot, value) {
            (Some(slot), Some(value)) => spec.set_prop(slot, value),
            (None, Some(value)) => spec.attrs.push((ctx.ident(name), value)),
            (_, None) => {}
        }
    }
    p.function_body(spec, &signature.arguments)
}

fn parse_dictionary(p: &mut OpParser<'_>) -> ParseResult<Option<Attr>> {
    let mut entries = SmallVec::new();
    if p.peek() == b'{' {
        p.dict_entries(&mut entries)?;
    }
    Ok((!entries.is_empty()).then(|| p.ctx().dict_attr(&entries)))
}

/// The entries of one of a list of dictionaries, which may be too short.
fn entries_at<'c>(ctx: &'c Context, dictionaries: &[Attr], index: usize) -> &'c [NamedAttr] {
    dictionaries.get(index).and_then(|&dictionary| ctx.as_dict(dictionary)).unwrap_or(&[])
}

impl OpPrinter<'_> {
    /// Writes `type {attrs}, ...`.
    pub fn types_with_attrs(&mut self, types: impl IntoIterator<Item = Type>, dictionaries: &[Attr]) {
        self.separated(types.into_iter().enumerate(), |p, (index, ty)| {
            p.ty(ty);
            p.entries_if_any(entries_at(p.ctx, dictionaries, index));
        });
    }

    /// Writes the arguments of a function's entry block, or only their types if it has no block.
    pub fn function_inputs(&mut self, arguments: Option<&[Value]>, types: &[Type], dictionaries: &[Attr]) {
        let Some(arguments) = arguments else {
            return self.types_with_attrs(types.iter().copied(), dictionaries);
        };
        self.separated(arguments.iter().enumerate(), |p, (index, &argument)| {
            p.argument_with_attrs(argument, entries_at(p.ctx, dictionaries, index));
        });
    }

    /// Writes ` -> type` or ` -> (type {attrs}, ...)`, unless there are no results.
    pub fn function_results(&mut self, types: &[Type], dictionaries: &[Attr]) {
        let is_bare = match *types {
            [] => return,
            [only] => self.ctx.signature(only).is_none() && entries_at(self.ctx, dictionaries, 0).is_empty(),
            _ => false,
        };
        self.text(if is_bare { " -> " } else { " -> (" });
        self.types_with_attrs(types.iter().copied(), dictionaries);
        self.text(if is_bare { "" } else { ")" });
    }
}

fn print_function(p: &mut OpPrinter<'_>, body: &Body, op: Op) {
    let ctx = body.ctx();
    let signature = body.function_type(op).and_then(|ty| ctx.signature(ty));
    let (Some(name), Some((inputs, results))) = (body.declared_name(op), signature) else { return };
    let dictionaries = |list| body.known_attr(op, list).and_then(|all| ctx.as_array(all)).unwrap_or(&[]);
    let (region, entry) = (body.region(op, 0), body.entry_block(body.region(op, 0)));
    p.text(" ");
    if let Some(visibility) = body.known_attr(op, Known::Visibility).and_then(|attr| ctx.as_string(attr)) {
        p.text(&ctx.text(visibility));
        p.text(" ");
    }
    p.symbol_name(name);
    p.text("(");
    p.function_inputs(entry.map(|entry| body.args(entry)), inputs, dictionaries(Known::ArgumentAttrs));
    p.text(")");
    p.function_results(results, dictionaries(Known::ResultAttrs));
    let slots = body.info(op).known_slots;
    let spelled = slots.iter().flatten().fold(0, |slots, slot| slots | 1 << slot);
    let mut rest = p.unspelled(op, spelled, true);
    rest.retain(|entry| !SPELLED.iter().any(|known| known.name().as_bytes() == ctx.bytes(entry.0)));
    p.entries_after(" attributes ", &rest);
    if entry.is_some() {
        p.text(" ");
        p.region(region, RegionStyle::empty());
    }
}
