//! Evaluates expressions.

use std::cmp::Ordering;

use isopass_ir::{Attr, Context, Param, Type, TypeList};

use super::{Comparison, Expr, kinds, methods};

type Lookup<'a> = &'a dyn Fn(&str) -> Option<Value>;

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Unknown,
    Bool(bool),
    Int(i64),
    Type(Type),
    Attr(Attr),
    /// An operand or result of this type.
    Operand(Type),
    Op {
        operands: TypeList,
        results: TypeList,
    },
    List(Vec<Value>),
}

/// What the names in an expression stand for.
pub(crate) struct Scope<'a> {
    ctx: &'a Context,
    own: (&'a str, Value),
    outer: Option<Lookup<'a>>,
}

impl<'a> Scope<'a> {
    /// A scope with only `$_self`.
    pub(crate) fn of(ctx: &'a Context, subject: Value) -> Self {
        Self { ctx, own: ("$_self", subject), outer: None }
    }

    pub(crate) fn with_names(ctx: &'a Context, names: &'a dyn Fn(&str) -> Option<Value>) -> Self {
        Self { ctx, own: ("", Value::Unknown), outer: Some(names) }
    }

    fn get(&self, name: &str) -> Option<Value> {
        if name == self.own.0 { Some(self.own.1.clone()) } else { self.outer?(name) }
    }
}

impl Expr {
    /// False only if the condition certainly fails.
    pub(crate) fn may_hold(&self, scope: &Scope<'_>) -> bool {
        self.evaluate(scope).truth() != Some(false)
    }

    pub(crate) fn evaluate(&self, scope: &Scope<'_>) -> Value {
        self.known_value(scope).unwrap_or(Value::Unknown)
    }

    fn known_value(&self, scope: &Scope<'_>) -> Option<Value> {
        let ctx = scope.ctx;
        let value = |expr: &Expr| expr.evaluate(scope);
        let values = |all: &[Expr]| all.iter().map(value).collect::<Vec<_>>();
        Some(match self {
            Self::Unknown | Self::Lambda(..) => return None,
            Self::Bool(truth) => Value::Bool(*truth),
            Self::Int(number) => Value::Int(*number),
            Self::Name(name) => scope.get(name)?,
            Self::List(items) => Value::List(values(items)),
            Self::Not(inner) => Value::Bool(!value(inner).truth()?),
            Self::All(parts) => Value::Bool(decide(false, parts.iter().map(|part| value(part).truth()))?),
            Self::Any(parts) => Value::Bool(decide(true, parts.iter().map(|part| value(part).truth()))?),
            Self::Compare(wanted, sides) => {
                Value::Bool(compare(*wanted, &value(&sides[0]), &value(&sides[1]))?)
            }
            Self::IsA(classes, inner) => {
                let subject = value(inner);
                Value::Bool(decide(true, classes.iter().map(|class| kinds::is_a(ctx, &subject, class)))?)
            }
            Self::Cast(_, inner) => value(inner),
            Self::Function(name, arguments) => match (&**name, &arguments[..]) {
                ("all_of" | "any_of", [list, test]) => {
                    let items = methods::elements(ctx, value(list))?.into_iter();
                    Value::Bool(decide(
                        &**name == "any_of",
                        items.map(|item| test.apply(item, scope).truth()),
                    )?)
                }
                _ => methods::function(ctx, name, &values(arguments))?,
            },
            Self::Method(receiver, name, arguments) => match &**receiver {
                Self::Name(builder) if &**builder == "$_builder" => {
                    methods::built(ctx, name, &values(arguments))?
                }
                _ => methods::method(ctx, value(receiver), name, &values(arguments))?,
            },
            Self::DialectType(class, inner) if let Some(def) = ctx.find_type_def(class.name()) => {
                let params = inner.iter().map(|inner| value(inner).as_type().map(Param::Type));
                Value::Type(ctx.structured_type(def, params.collect::<Option<_>>()?).ok()?)
            }
            Self::DialectType(class, inner) => {
                let text = match inner {
                    Some(inner) => {
                        format!("!{}<{}>", class.name(), ctx.type_to_string(value(inner).as_type()?))
                    }
                    None => format!("!{}", class.name()),
                };
                Value::Type(ctx.parse_type(&text).ok()?)
            }
            Self::Wrapped(class, inner) => {
                let outer = value(inner).as_type()?;
                if let Some(outer) = ctx.as_structured_type(outer) {
                    let wrapped =
                        outer.params().first().filter(|_| ctx.definition_of(outer).name() == class.name());
                    return Some(Value::Type(*wrapped?.types().first()?));
                }
                let text = ctx.type_to_string(outer);
                let inner = text.strip_prefix(&format!("!{}<", class.name()))?.strip_suffix('>')?;
                Value::Type(ctx.parse_type(inner).ok()?)
            }
            Self::Apply(parts) => parts[0].apply(value(&parts[1]), scope),
        })
    }

    fn apply(&self, argument: Value, scope: &Scope<'_>) -> Value {
        let Self::Lambda(parameter, body) = self else { return Value::Unknown };
        body.evaluate(&Scope {
            ctx: scope.ctx,
            own: (parameter, argument),
            outer: Some(&|name| scope.get(name)),
        })
    }
}

/// `||` if `decisive` is true, and `&&` if it is false.
pub(super) fn decide(decisive: bool, parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(!decisive);
    for part in parts {
        match part {
            Some(truth) if truth == decisive => return part,
            Some(_) => {}
            None => outcome = None,
        }
    }
    outcome
}

fn compare([less, equal, greater]: Comparison, left: &Value, right: &Value) -> Option<bool> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => Some(match left.cmp(right) {
            Ordering::Less => less,
            Ordering::Equal => equal,
            Ordering::Greater => greater,
        }),
        _ if less == greater => Some(left.equals(right)? == equal),
        _ => None,
    }
}

impl Value {
    pub(crate) fn as_type(&self) -> Option<Type> {
        if let Self::Type(ty) = self { Some(*ty) } else { None }
    }

    pub(super) fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => Some(a == b),
            (Self::Int(a), Self::Int(b)) => Some(a == b),
            (Self::Type(a), Self::Type(b)) => Some(a == b),
            (Self::Attr(a), Self::Attr(b)) => Some(a == b),
            (Self::List(a), Self::List(b)) if a.len() != b.len() => Some(false),
            (Self::List(a), Self::List(b)) => decide(false, a.iter().zip(b).map(|(a, b)| a.equals(b))),
            _ => None,
        }
    }

    fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            Self::Type(_) | Self::Attr(_) | Self::Operand(_) => Some(true),
            _ => None,
        }
    }
}
