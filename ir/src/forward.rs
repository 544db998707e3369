//! The one place where a layer holds something of a later layer.
//!
//! A context owns the dialects, which are defined in terms of its types. A definition owns hooks that take a body,
//! whose ops point at their definitions. So the earlier layer stores a `Held<X>`, with an `X` from this file, and
//! only moves it or asks whether it is there. The later layer says what the type is, by implementing [`Forward`],
//! and has the methods that set and call it.
//!
//! For example, `OpDef` has the field `fold: Option<Held<FoldHook>>`. `rewrite/hooks.rs` says that this is a closure
//! from a body and an op to a `Fold`, and defines `OpDef::fold`. It is all resolved at compile time, and costs nothing.

/// Implemented for each name below by the layer that knows its type.
pub(crate) trait Forward {
    type Type;
}

/// The type that the name `X` stands for.
pub(crate) type Held<X> = <X as Forward>::Type;

/// From `definition`: the dialects that a context knows.
pub(crate) enum Registry {}

/// From `body`: lists the effects of one op.
pub(crate) enum EffectsHook {}

/// From `body`: infers the result types of an op.
pub(crate) enum ResultsHook {}

/// From `body`: says whether one op is speculatable.
pub(crate) enum SpeculationHook {}

/// From `body`: how an op branches to its successors.
pub(crate) enum Branch {}

/// From `body`: how an op runs its regions.
pub(crate) enum RegionBranch {}

/// From `verify`: checks one op.
pub(crate) enum Check {}

/// From `verify`: checks the symbols that an op names.
pub(crate) enum SymbolCheck {}

/// From `text`: the hand-written parser and printer of an op.
pub(crate) enum Syntax {}

/// From `text`: names an op's results.
pub(crate) enum NameHook {}

/// From `text`: a hand-written part of a declarative format.
pub(crate) enum Directive {}

/// From `rewrite`: folds an op.
pub(crate) enum FoldHook {}

/// From `rewrite`: makes the constant op for an attribute.
pub(crate) enum Materializer {}

/// From `rewrite`: a canonicalization pattern.
pub(crate) enum Pattern {}
