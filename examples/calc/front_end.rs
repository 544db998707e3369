//! Parses the language straight into IR, with a task for each function.
//!
//! ```text
//! function   = "fn" name "(" names ")" block
//! block      = "{" ("let" name "=" expression ";")* expression "}"
//! expression = operands joined by "<", then "+" and "-", then "*"
//! operand    = number | name | name "(" expressions ")" | "(" expression ")"
//!            | "if" expression block "else" block | "sum" name "below" expression block
//! ```

use isopass::dialects::func;
use isopass::prelude::*;

use crate::dialect::{ADD, Binary, If, LESS, MUL, Number, SUB, Sum, Yield};
use crate::lexer::{Token, tokens};

const FRONT_END: Tag = Tag::new("front-end");
/// Each sign, its op and how tightly it binds.
const OPERATORS: [(&str, OpKey, u8); 4] = [("<", LESS, 1), ("+", ADD, 2), ("-", SUB, 2), ("*", MUL, 3)];
/// The parser recurses, so this keeps it within a worker's stack.
const MAX_DEPTH: usize = 100;

/// The tokens of one function: the IR that a task of the front end works on.
struct Source<'a>(&'a [Token<'a>]);

impl ActionIr for Source<'_> {}

pub(crate) fn build(task: &mut Task<'_>, ctx: &Context, file: &str, text: &str) -> Result<Body, Failure> {
    task.phase(Action::new(FRONT_END, file), &mut (), |task, ()| {
        let tokens = tokens(ctx, file, text);
        let jobs = tokens
            .chunk_by(|_, next| next.text != "fn")
            .map(|tokens| (tokens.len(), Action::new(FRONT_END, "function"), Source(tokens)));
        let functions = task.fan_out(jobs, |_, &mut Source(rest)| {
            Ok(Parser { rest, loc: rest[0].loc, names: Vec::new(), depth: 0 }.function(ctx)?)
        })?;

        let mut module = Body::module(ctx, ctx.file_loc(ctx.ident(file), 1, 1));
        let block = module.entry_block(module.region(module.root(), 0)).expect("a module has a block");
        for function in functions {
            let op = module.adopt(function).expect("a function has no results");
            module.move_op(op, InsertPoint::End(block)).expect("the op is new");
        }
        Ok(module)
    })
}

struct Parser<'a> {
    rest: &'a [Token<'a>],
    /// Of the last token that was taken.
    loc: Loc,
    /// The variables in scope, innermost last.
    names: Vec<(&'a str, Value)>,
    depth: usize,
}

type Parsed<T> = Result<T, Diagnostic>;

impl<'a> Parser<'a> {
    fn function(mut self, ctx: &Context) -> Parsed<Body> {
        self.expect("fn")?;
        let (name, loc) = (self.name()?, self.loc);
        self.expect("(")?;
        let parameters = self.list(Self::name)?;
        let types = vec![Type::I64; parameters.len()];
        let (mut body, entry) = func::define(ctx, ctx.ident(name), &types, &[Type::I64], loc);
        self.names.extend(parameters.into_iter().zip(body.args(entry).iter().copied()));
        let builder = &mut Rewriter::new(&mut body, InsertPoint::End(entry), loc);
        let result = self.block(builder)?;
        func::ret(builder, &[result]);
        if self.rest.is_empty() { Ok(body) } else { Err(self.expected("'fn'")) }
    }

    fn block(&mut self, builder: &mut Rewriter<'_>) -> Parsed<Value> {
        self.expect("{")?;
        let outer = self.names.len();
        while self.eat("let") {
            let name = self.name()?;
            self.expect("=")?;
            let value = self.expression(builder, 0)?;
            self.names.push((name, value));
            self.expect(";")?;
        }
        let value = self.expression(builder, 0)?;
        self.names.truncate(outer);
        self.expect("}").map(|()| value)
    }

    fn expression(&mut self, builder: &mut Rewriter<'_>, floor: u8) -> Parsed<Value> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Diagnostic::error(self.loc, format_args!("expressions nest over {MAX_DEPTH} deep")));
        }
        let mut lhs = self.operand(builder)?;
        while let Some((_, op, binding)) =
            OPERATORS.into_iter().find(|&(sign, _, binding)| binding > floor && self.eat(sign))
        {
            let (loc, rhs) = (self.loc, self.expression(builder, binding)?);
            lhs = Binary::build(builder, op, lhs, rhs).loc(loc).value();
        }
        self.depth -= 1;
        Ok(lhs)
    }

    fn operand(&mut self, builder: &mut Rewriter<'_>) -> Parsed<Value> {
        if self.eat("(") {
            let value = self.expression(builder, 0)?;
            self.expect(")").map(|()| value)
        } else if self.eat("if") {
            let (loc, condition) = (self.loc, self.expression(builder, 0)?);
            let op = If::build(builder, condition).loc(loc).finish();
            self.region(builder, op, If::YES, None)?;
            self.expect("else")?;
            self.region(builder, op, If::NO, None)
        } else if self.eat("sum") {
            let (loc, counter) = (self.loc, self.name()?);
            self.expect("below")?;
            let count = self.expression(builder, 0)?;
            let op = Sum::build(builder, count).loc(loc).finish();
            self.region(builder, op, Sum::TERM, Some(counter))
        } else if let Some(number) = self.take(|text| text.parse().ok()) {
            let value = builder.ctx().i64_attr(Type::I64, number);
            Ok(Number::build(builder, value).loc(self.loc).value())
        } else {
            self.variable_or_call(builder)
        }
    }

    /// The verifier will check that a call fits its callee.
    fn variable_or_call(&mut self, builder: &mut Rewriter<'_>) -> Parsed<Value> {
        let (name, loc) = (self.name().map_err(|_| self.expected("a value"))?, self.loc);
        if !self.eat("(") {
            let found = self.names.iter().rfind(|(known, _)| *known == name).map(|&(_, value)| value);
            return found.ok_or_else(|| Diagnostic::error(loc, format_args!("'{name}' is not defined")));
        }
        let (callee, arguments) = (builder.ctx().ident(name), self.list(|it| it.expression(builder, 0))?);
        let call = func::call(builder, callee, &arguments, &[Type::I64]);
        builder.set_loc(call, loc);
        Ok(builder.result(call, 0))
    }

    /// Fills a region of `op` with a block, and gives the op's result.
    fn region(
        &mut self,
        builder: &mut Rewriter<'_>,
        op: Op,
        index: usize,
        argument: Option<&'a str>,
    ) -> Parsed<Value> {
        let (region, outer) = (builder.region(op, index), self.names.len());
        let block = builder.add_block(region);
        self.names.extend(argument.map(|name| (name, builder.add_arg(block, Type::I64, self.loc))));
        let inside = &mut builder.at(InsertPoint::End(block));
        let value = self.block(inside)?;
        Yield::build(inside, value).loc(self.loc).finish();
        self.names.truncate(outer);
        Ok(builder.result(op, 0))
    }

    /// Items with commas between them, and the closing parenthesis.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn name(&mut self) -> Parsed<&'a str> {
        self.take(|text| text.starts_with(char::is_alphabetic).then_some(text))
            .ok_or_else(|| self.expected("a name"))
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.eat(wanted) { Ok(()) } else { Err(self.expected(&format!("'{wanted}'"))) }
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.take(|text| (text == wanted).then_some(())).is_some()
    }

    fn take<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let (token, rest) = self.rest.split_first()?;
        read(token.text).inspect(|_| (self.loc, self.rest) = (token.loc, rest))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(
            self.rest.first().map_or(self.loc, |next| next.loc),
            format_args!("expected {what}"),
        )
    }
}
