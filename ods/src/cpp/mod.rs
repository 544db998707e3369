//! The C++ expressions that ODS constraints are made of.
//!
//! They are evaluated with three truth values. Whatever is not understood is unknown, and only a condition that
//! is false whatever its unknown parts are refuses anything.

mod evaluate;
mod kinds;
mod methods;
mod parse;

use std::sync::Arc;

use crate::classes::DialectClass;
pub(crate) use evaluate::{Scope, Value};
pub(crate) use kinds::{is_a, is_builtin_attr, is_builtin_type};

#[derive(Debug)]
pub(crate) enum Expr {
    Unknown,
    Bool(bool),
    Int(i64),
    Name(Box<str>),
    /// `{a, b}`
    List(Vec<Expr>),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Compare(Comparison, Box<[Expr; 2]>),
    /// `isa<A, B>(value)`
    IsA(Vec<Class>, Box<Expr>),
    Cast(Class, Box<Expr>),
    Function(Box<str>, Vec<Expr>),
    Method(Box<Expr>, Box<str>, Vec<Expr>),
    /// A dialect's type with no parameters, or with one type in its brackets.
    DialectType(Arc<DialectClass>, Option<Box<Expr>>),
    /// The type in the brackets of a dialect's type.
    Wrapped(Arc<DialectClass>, Box<Expr>),
    /// `[](T parameter) { return body; }`
    Lambda(Box<str>, Box<Expr>),
    /// A lambda and its argument.
    Apply(Box<[Expr; 2]>),
}

/// Whether a comparison holds for less, equal and greater.
pub(crate) type Comparison = [bool; 3];

#[derive(Debug)]
pub(crate) enum Class {
    Dialect(Arc<DialectClass>),
    /// One of MLIR's own, or one that is not known.
    Named(Box<str>),
}

impl Expr {
    /// The element of `SmallVector<Type>(count, element)`, or else the expression itself.
    pub(crate) fn repeated(self) -> Self {
        match self {
            Self::Function(name, mut arguments) if &*name == "SmallVector" && arguments.len() == 2 => {
                arguments.swap_remove(1)
            }
            other => other,
        }
    }

    /// Whether this gives a type for each `$_self` that C++ would give one for.
    pub(crate) fn gives_type(&self) -> bool {
        match self {
            Self::Name(name) => &**name == "$_self",
            Self::Cast(Class::Named(class), inner) => kinds::is_builtin_type(class) && inner.gives_type(),
            Self::Wrapped(_, inner) | Self::DialectType(_, Some(inner)) => inner.gives_type(),
            Self::DialectType(_, None) => true,
            Self::Method(receiver, name, arguments) => match (&**name, &arguments[..]) {
                ("getElementType", []) => matches!(**receiver, Self::Cast(..)) && receiver.gives_type(),
                ("clone", [element]) => receiver.gives_type() && element.gives_type(),
                _ => false,
            },
            Self::Function(name, arguments) => match (&**name, &arguments[..]) {
                ("getElementTypeOrSelf" | "getI1SameShape", [inner]) => inner.gives_type(),
                ("IntegerType::get", [_, Self::Int(_)]) | ("IndexType::get", [_]) => true,
                _ => false,
            },
            _ => false,
        }
    }
}
