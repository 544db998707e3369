//! The declarative syntax of a type or an attribute, compiled to steps.

use super::{Meaning, Record};

/// Each message completes "its format ...".
type Outcome<T> = Result<T, String>;

const MAX_GROUP_DEPTH: usize = 32;

pub(crate) struct Format {
    pub(crate) steps: Vec<Step>,
}

pub(crate) struct Step {
    /// Whether a space is printed before it, if it prints anything.
    pub(crate) space: bool,
    pub(crate) element: Element,
}

pub(crate) enum Element {
    /// Printed, and not parsed.
    Space,
    Punctuation(Box<str>),
    Keyword(Box<str>),
    Field(Field),
    /// `params`, or with keys `struct(...)`.
    Fields {
        fields: Vec<Field>,
        keyed: bool,
    },
    /// `(then) : (otherwise)?`. The side with the `^` is printed if one of its `anchors` is not at its default.
    Optional {
        then: Vec<Step>,
        otherwise: Vec<Step>,
        anchors: Vec<usize>,
        anchored_otherwise: bool,
    },
}

/// What reads and writes parameters, which are named by their positions.
pub(crate) enum Field {
    Param { position: usize, qualified: bool },
    Custom { directive: usize, arguments: Vec<Argument> },
}

pub(crate) struct Argument {
    pub(crate) position: usize,
    /// It is in `ref(...)`: the directive only looks at it.
    pub(crate) is_reference: bool,
}

impl Field {
    /// The parameters that it gives their values.
    pub(crate) fn bound(&self) -> impl Iterator<Item = usize> {
        let (own, arguments) = match self {
            Self::Param { position, .. } => (Some(*position), &[][..]),
            Self::Custom { arguments, .. } => (None, &arguments[..]),
        };
        let bound = arguments.iter().filter(|argument| !argument.is_reference);
        own.into_iter().chain(bound.map(|argument| argument.position))
    }
}

impl Element {
    fn bound(&self) -> Vec<usize> {
        match self {
            Self::Field(field) => field.bound().collect(),
            Self::Fields { fields, .. } => fields.iter().flat_map(Field::bound).collect(),
            _ => Vec::new(),
        }
    }
}

impl Format {
    pub(super) fn compile(record: &Record) -> Outcome<Self> {
        match &record.format {
            Some(text) if record.syntax.is_none() => Self::from_text(record, text),
            _ => Ok(Self::plain(record)),
        }
    }

    /// The format of a definition that gives none.
    pub(crate) fn plain(record: &Record) -> Self {
        let written = || record.params.iter().filter(|param| param.meaning != Meaning::OwnType);
        let text = match written().all(|param| param.is_optional()) {
            true if written().count() == 0 => "",
            true => "(`<` params^ `>`)?",
            false => "`<` params `>`",
        };
        Self::from_text(record, text).expect("these formats fit any parameters")
    }

    fn from_text(record: &Record, text: &str) -> Outcome<Self> {
        let spacing = Spacing { wanted: true, after_punctuation: false };
        let bound = record.params.iter().map(|param| param.meaning == Meaning::OwnType).collect();
        let mut compiler = Compiler { rest: text.trim_start(), record, spacing, depth: 0, bound };
        let (steps, _) = compiler.steps()?;
        if !compiler.rest.is_empty() {
            return Err(compiler.unreadable());
        }
        match compiler.bound.iter().position(|&bound| !bound) {
            Some(position) => Err(format!("lacks the parameter '{}'", record.params[position].name)),
            None => Ok(Self { steps }),
        }
    }
}

/// What decides on a space before the next element. As in MLIR it is fixed here, whatever groups are printed.
#[derive(Clone, Copy)]
struct Spacing {
    wanted: bool,
    after_punctuation: bool,
}

struct Compiler<'a> {
    rest: &'a str,
    record: &'a Record,
    spacing: Spacing,
    depth: usize,
    bound: Vec<bool>,
}

impl<'a> Compiler<'a> {
    /// The steps up to a `)` or the end, and the parameters of the one that is marked `^`.
    fn steps(&mut self) -> Outcome<(Vec<Step>, Option<Vec<usize>>)> {
        let (mut steps, mut anchors) = (Vec::new(), None);
        while !self.rest.is_empty() && !self.rest.starts_with(')') {
            let Some(step) = self.step()? else { continue };
            if self.eat("^") {
                anchors = Some(step.element.bound());
            }
            steps.push(step);
        }
        Ok((steps, anchors))
    }

    fn step(&mut self) -> Outcome<Option<Step>> {
        if let Some(rest) = self.rest.strip_prefix('`') {
            let (literal, rest) = rest.split_once('`').ok_or("has an open `")?;
            self.rest = rest.trim_start();
            return Ok(self.literal(literal));
        }
        if self.eat("(") {
            return self.optional().map(|element| Some(Step { space: false, element }));
        }
        let element = if self.eat("struct") {
            let fields = self.parenthesized(Self::struct_fields)?;
            Element::Fields { fields, keyed: true }
        } else if self.eat("params") {
            Element::Fields { fields: self.all_params()?, keyed: false }
        } else {
            Element::Field(self.field()?)
        };
        let space = self.spacing.wanted || !self.spacing.after_punctuation;
        self.spacing = Spacing { wanted: true, after_punctuation: false };
        Ok(Some(Step { space, element }))
    }

    fn literal(&mut self, text: &str) -> Option<Step> {
        if matches!(text, "" | " " | "\\n") {
            self.spacing.wanted = false;
            self.spacing.after_punctuation |= text.is_empty();
            return (!text.is_empty()).then_some(Step { space: false, element: Element::Space });
        }
        let is_keyword = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        let is_one_of = |bytes: &str| text.len() == 1 && bytes.contains(text);
        let hugs = is_one_of(if self.spacing.after_punctuation { ">)}]," } else { "<>(){}[]," });
        let space = self.spacing.wanted && !hugs;
        self.spacing = Spacing { wanted: !is_one_of("<({["), after_punctuation: !is_keyword };
        let element =
            if is_keyword { Element::Keyword(text.into()) } else { Element::Punctuation(text.into()) };
        Some(Step { space, element })
    }

    /// Reads what follows the `(` of an optional group.
    fn optional(&mut self) -> Outcome<Element> {
        self.depth += 1;
        if self.depth > MAX_GROUP_DEPTH {
            return Err(format!("nests more than {MAX_GROUP_DEPTH} optional groups"));
        }
        let before = self.spacing;
        let (then, then_anchors) = self.steps()?;
        self.expect(")")?;
        self.spacing = before;
        let (otherwise, otherwise_anchors) =
            if self.eat(":") { self.parenthesized(Self::steps)? } else { (Vec::new(), None) };
        self.expect("?")?;
        self.depth -= 1;

        let anchored_otherwise = then_anchors.is_none();
        let mut anchors = then_anchors.or(otherwise_anchors).unwrap_or_default();
        anchors.retain(|&position| self.record.params[position].is_optional());
        if anchors.is_empty() {
            return Err("has an optional group with no '^' behind an optional parameter".into());
        }
        Ok(Element::Optional { then, otherwise, anchors, anchored_otherwise })
    }

    fn struct_fields(&mut self) -> Outcome<Vec<Field>> {
        if self.eat("params") {
            return self.all_params();
        }
        let fields = self.commas(Self::field)?;
        if fields.iter().any(|field| field.bound().count() != 1) {
            return Err("has a directive in 'struct' that is not for exactly one parameter".into());
        }
        Ok(fields)
    }

    fn all_params(&mut self) -> Outcome<Vec<Field>> {
        let params = self.record.params.iter().enumerate();
        let written = params.filter(|(_, param)| param.meaning != Meaning::OwnType);
        written
            .map(|(position, _)| self.bind(position).map(|_| Field::Param { position, qualified: false }))
            .collect()
    }

    fn field(&mut self) -> Outcome<Field> {
        if self.eat("custom") {
            return self.custom();
        }
        let qualified = self.eat("qualified");
        let position = if qualified { self.parenthesized(Self::variable)? } else { self.variable()? };
        Ok(Field::Param { position: self.bind(position)?, qualified })
    }

    /// Reads what follows `custom`.
    fn custom(&mut self) -> Outcome<Field> {
        self.expect("<")?;
        let name = self.word();
        let directive = self.record.directives.iter().position(|directive| directive.name == name);
        let directive =
            directive.ok_or_else(|| format!("uses the directive '{name}', which is not defined"))?;
        self.expect(">")?;
        let arguments = self.parenthesized(|compiler| match compiler.rest.starts_with(')') {
            true => Ok(Vec::new()),
            false => compiler.commas(Self::argument),
        })?;
        Ok(Field::Custom { directive, arguments })
    }

    fn argument(&mut self) -> Outcome<Argument> {
        if self.eat("ref") {
            return Ok(Argument { position: self.parenthesized(Self::variable)?, is_reference: true });
        }
        let position = self.variable()?;
        Ok(Argument { position: self.bind(position)?, is_reference: false })
    }

    fn variable(&mut self) -> Outcome<usize> {
        self.expect("$")?;
        let name = self.word();
        let position = self.record.params.iter().position(|param| param.name == name);
        position.ok_or_else(|| format!("names '{name}', which is not a parameter"))
    }

    fn bind(&mut self, position: usize) -> Outcome<usize> {
        match std::mem::replace(&mut self.bound[position], true) {
            true => Err(format!("has the parameter '{}' twice", self.record.params[position].name)),
            false => Ok(position),
        }
    }

    fn commas<T>(&mut self, item: fn(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.expect("(")?;
        let value = inner(self)?;
        self.expect(")").map(|()| value)
    }

    fn word(&mut self) -> &'a str {
        let end = self.rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest.trim_start();
        word
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.strip_prefix(token);
        self.rest = rest.map_or(self.rest, str::trim_start);
        rest.is_some()
    }

    fn expect(&mut self, token: &str) -> Outcome<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unreadable()) }
    }

    fn unreadable(&self) -> String {
        format!("cannot be read from '{}' on", self.rest)
    }
}
