//! What passes may assume of an op.

bitflags::bitflags! {
    /// Facts that hold for every op of a definition. The verifier checks those that constrain the op.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Traits: u64 {
        /// The order of its operands does not matter.
        const COMMUTATIVE = 1;
        /// It ends a block.
        const TERMINATOR = 1 << 1;
        /// It is a terminator that hands all its operands to the parent op.
        const RETURN_LIKE = 1 << 2;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 3;
        /// It defines a symbol, named by its `sym_name`.
        const SYMBOL = 1 << 4;
        /// With `SYMBOL`: it may go without a name.
        const OPTIONAL_SYMBOL = 1 << 5;
        /// Its one block holds symbols with distinct names.
        const SYMBOL_TABLE = 1 << 6;
        /// Its one result is the attribute in its first property.
        const CONSTANT = 1 << 7;
        /// With `CONSTANT`: its result is what its fold hook gives, not its first property.
        const CONSTANT_BY_FOLD = 1 << 50;
        /// Its blocks need no terminator.
        const NO_TERMINATOR = 1 << 8;
        /// Each of its regions has at most one block.
        const SINGLE_BLOCK = 1 << 9;
        /// In its regions a use may come before its definition.
        const GRAPH_REGIONS = 1 << 10;
        /// Its regions take no arguments.
        const NO_REGION_ARGUMENTS = 1 << 11;
        /// It also has the effects of the ops in its regions.
        const RECURSIVE_EFFECTS = 1 << 12;
        /// It may be run where the program would not have run it.
        const SPECULATABLE = 1 << 13;
        /// It is speculatable if all ops in its regions are.
        const RECURSIVELY_SPECULATABLE = 1 << 14;
        /// It is a function: a symbol with one region, and the properties `function_type`, `arg_attrs` and
        /// `res_attrs`.
        const FUNCTION = 1 << 15;
        /// It calls the symbol in its `callee` property with its operands, or else its first operand with the rest.
        const CALL = 1 << 16;
        /// Its regions are a loop, from which invariant ops may be hoisted.
        const LOOP = 1 << 17;
        /// It works element by element on vectors or tensors of one shape, with which scalars may mix.
        const ELEMENTWISE = 1 << 18;
        /// Its operands and results all have compatible shapes.
        const SAME_SHAPE = 1 << 19;
        /// `f(f(x))` is `f(x)`, and `f(x, x)` is `x`.
        const IDEMPOTENT = 1 << 20;
        /// `f(f(x))` is `x`.
        const INVOLUTION = 1 << 21;
        /// It is a cast, and so does nothing if its operands have its results' types.
        const CAST = 1 << 22;
        /// Stack memory that is allocated in its regions must not be used behind it.
        const ALLOCATION_SCOPE = 1 << 23;
        /// The values that are defined directly in its regions are symbols to affine ops. That goes without saying
        /// for a function or an isolated op.
        const AFFINE_SCOPE = 1 << 57;
        /// Its result is memory on the stack.
        const STACK_ALLOCATION = 1 << 40;
        /// It may end the program, so what follows it may be defined only because it did not.
        const MAY_ABORT = 1 << 41;
        /// With `SYMBOL`: it stays even if it is private and nothing names it.
        const KEPT_IF_UNUSED = 1 << 42;
        /// Those of its regions that have one block may be graph regions.
        const MAY_HAVE_GRAPH_REGIONS = 1 << 43;
        /// Where its operands and results are to have one tensor type, the operands behind the first need only
        /// a compatible shape. Such an op is printed in generic form.
        const COMPATIBLE_OPERANDS = 1 << 44;
        /// It changes what the ops in its regions compute, so none of them equals an op outside it.
        const QUALIFIES_OPS = 1 << 47;
        /// Its groups of operands and of results that vary in size all have one size.
        const SAME_VARIADIC_SIZE = 1 << 24;
        /// Its `verify`, result inference, branch and printing hooks look at nothing but its own types and attributes,
        /// and the arguments of its successors and entry blocks. So what they say of one op holds for all like it.
        const SELF_CONTAINED = 1 << 26;
        /// With `FUNCTION`: it may be public without a body.
        const PUBLIC_DECLARATION = 1 << 25;
    }
}

bitflags::bitflags! {
    /// What an op may do to memory. An op whose definition does not say may do anything.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Effects: u8 {
        /// It reads.
        const READ = 1;
        /// It writes, or does something else that can be seen from outside.
        const WRITE = 1 << 1;
        /// Its results are newly allocated.
        const ALLOCATE = 1 << 2;
        /// It frees.
        const FREE = 1 << 3;
    }
}
