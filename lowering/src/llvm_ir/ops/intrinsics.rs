//! Calls of intrinsics, with their mangled names and their declarations.

use isopass_dialects::llvm::{Assume, ExceptionBehavior, Intrinsic, RoundingMode, StructType};
use isopass_ir::{Attr, FromProp, Type, Value};
use smallvec::SmallVec;

use crate::llvm_ir::metadata::Node;
use crate::llvm_ir::writer::{Quoted, Writer};

#[derive(Clone, Copy)]
enum Argument {
    Value(Value),
    /// A pointer, or a vector of them, with its alignment.
    Aligned(Value, Option<u64>),
    Immediate(Attr),
    Poison(Type),
    /// A metadata string, in two parts.
    Setting(&'static str, &'static str),
    /// A list of one alias scope.
    Scope(Attr),
}

type Arguments = SmallVec<[Argument; 6]>;

impl<'a> Writer<'a> {
    pub(super) fn intrinsic(&mut self) {
        let (body, op) = (self.body, self.op);
        let Some(intrinsic) = Intrinsic::of(body, op) else { return };
        let Some(arguments) = self.intrinsic_arguments(intrinsic) else {
            return self.fail("it lacks an argument of its intrinsic");
        };
        let name = self.aside(|w| w.mangled_name(intrinsic, &arguments));
        self.put("call");
        self.fast_math_of_result(self.property("fastmathFlags").unwrap_or(0));
        self.parameter_attributes(self.property("res_attrs"), 0);
        self.intrinsic_callee(&name);
        let attributes = self.property("arg_attrs");
        self.list(arguments.iter().enumerate(), |w, (index, &argument)| {
            w.argument_type(argument);
            w.parameter_attributes(attributes, index);
            w.argument(argument);
        });
        self.put(")");
        self.put_if(matches!(arguments.last(), Some(Argument::Setting(..))), " strictfp");
        if let Some(assume) = Assume::of(body, op) {
            self.bundles(assume.bundles());
        }
        self.put_if(self.property::<Attr>("nontemporal").is_some(), ", !nontemporal !{i32 1}");
        self.aliasing();
        self.declare(name, &arguments);
    }

    /// Most intrinsics have no view, and their slots differ.
    fn property<T: FromProp<'a>>(&self, name: &str) -> Option<T> {
        let slot = self.body.info(self.op).prop_slot(name.as_bytes())?;
        T::from_prop(self.ctx, self.body.prop(self.op, slot)?)
    }

    fn intrinsic_arguments(&self, intrinsic: &Intrinsic) -> Option<Arguments> {
        let (body, op) = (self.body, self.op);
        let mut arguments: Arguments = body.operands(op).map(Argument::Value).collect();
        if Assume::of(body, op).is_some() {
            arguments.truncate(1);
        }
        for &(index, name) in intrinsic.immediates {
            arguments.insert(index, Argument::Immediate(self.property(name)?));
        }
        if !intrinsic.is_special {
            return Some(arguments);
        }
        if intrinsic.name.starts_with("llvm.masked.") {
            let result = body.result_types(op).next();
            let pointer = usize::from(result.is_none());
            arguments[pointer] = Argument::Aligned(body.operand(op, pointer), self.property("alignment"));
            arguments.extend(result.map(Argument::Poison));
            // The poison is for a load that does not say what its other lanes hold.
            arguments.truncate(3);
        }
        let rounding = self.property::<RoundingMode>("roundingmode");
        let exceptions = self.property::<ExceptionBehavior>("fpExceptionBehavior");
        arguments.extend(rounding.map(|mode| Argument::Setting("round.", mode.keyword())));
        arguments.extend(exceptions.map(|behavior| Argument::Setting("fpexcept.", behavior.keyword())));
        arguments.extend(self.property("scope").map(Argument::Scope));
        Some(arguments)
    }

    /// `None` for metadata.
    fn type_of_argument(&self, argument: Argument) -> Option<Type> {
        match argument {
            Argument::Value(value) | Argument::Aligned(value, _) => Some(self.body.ty(value)),
            Argument::Immediate(attr) => self.ctx.attr_type(attr),
            Argument::Poison(ty) => Some(ty),
            Argument::Setting(..) | Argument::Scope(_) => None,
        }
    }

    fn argument_type(&mut self, argument: Argument) {
        match self.type_of_argument(argument) {
            Some(ty) => self.put(ty),
            None => self.put("metadata"),
        }
    }

    fn argument(&mut self, argument: Argument) {
        match argument {
            Argument::Value(value) => self.put((" ", value)),
            Argument::Aligned(pointer, bytes) => {
                self.alignment(" align ", bytes);
                self.put((" ", pointer));
            }
            Argument::Immediate(attr) => {
                let ty = self.ctx.attr_type(attr).unwrap_or(Type::NONE);
                let constant = self.constant_of(attr, ty);
                self.put(" ");
                self.constant(&constant, ty);
            }
            Argument::Poison(_) => self.put(" poison"),
            Argument::Setting(group, case) => self.put((" !\"", group, case, "\"")),
            Argument::Scope(scope) => self.put((" !{", Node(scope), "}")),
        }
    }

    fn mangled_name(&mut self, intrinsic: &Intrinsic, arguments: &[Argument]) {
        let result = self.body.result_types(self.op).next();
        let packed =
            result.filter(|_| intrinsic.has_packed_results).and_then(|ty| StructType::of(self.ctx, ty));
        let results = packed.map_or(result.as_slice(), |record| record.fields());
        let of_results = intrinsic.overloaded_results.iter().map(|&index| results.get(index).copied());
        let of_arguments =
            intrinsic.overloaded_arguments.iter().map(|&index| self.type_of_argument(*arguments.get(index)?));
        let types: SmallVec<[_; 4]> = of_results.chain(of_arguments).collect();
        self.put(intrinsic.name.as_str());
        for ty in types {
            self.put(".");
            match ty {
                Some(ty) => self.mangled_type(ty),
                None => self.fail("its types do not fit its intrinsic"),
            }
        }
    }

    /// From the returned type to the opening parenthesis.
    fn intrinsic_callee(&mut self, name: &[u8]) {
        self.returned_type();
        if name.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_')) {
            self.put((" @", name, "("));
        } else {
            self.put((" @", Quoted(name), "("));
        }
    }

    /// A declaration needs no attributes, since LLVM gives each intrinsic its own.
    fn declare(&mut self, name: Vec<u8>, arguments: &[Argument]) {
        if self.declared_intrinsics.contains(&name) {
            return;
        }
        let declaration = self.aside(|w| {
            w.put("declare");
            w.intrinsic_callee(&name);
            w.list(arguments, |w, &argument| w.argument_type(argument));
            w.put(")\n");
        });
        self.declared_intrinsics.insert(name.clone());
        self.piece.intrinsics.push((name, declaration));
    }
}
