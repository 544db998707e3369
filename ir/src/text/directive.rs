//! Custom directives: the hand-written parts of a declarative format.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{OpParser, OpPrinter, Operand, ParseResult};
use crate::definition::Text;
use crate::definition::format::{Signature, Sort};
use crate::{Attr, OpRef, OpSpec, TypeList, Value};

type Parse = dyn Fn(&mut OpParser<'_>, &mut OpSpec, &mut [ParsedArg<'_>]) -> ParseResult<()> + Send + Sync;
type Print = dyn Fn(&mut OpPrinter<'_>, OpRef<'_>, &[PrintedArg<'_>]) + Send + Sync;

/// What `custom<Name>(...)` stands for in the formats of a dialect's ops. Those of `builtin` serve every dialect.
///
/// ```
/// # use isopass_ir::def::OpDirective;
/// // `custom<Shared>(ref(type($lhs)), type($rhs))` leaves out the second type if it is the first.
/// let shared = OpDirective::new(
///     "Shared",
///     |p, _, [first, second]| {
///         second.types = if p.eat(b',') { [p.ty()?].into_iter().collect() } else { first.types.clone() };
///         Ok(())
///     },
///     |p, _, [first, second]| {
///         if first.types != second.types {
///             p.text(", ");
///             p.types(second.types.iter().copied());
///         }
///     },
/// );
/// assert_eq!(shared.name(), "Shared");
/// ```
#[derive(Clone)]
pub struct OpDirective {
    pub(super) signature: Signature,
    pub(crate) parse: Arc<Parse>,
    pub(crate) print: Arc<Print>,
}

/// One argument of a directive. Only the field for its sort is used.
///
/// A `ref(...)` argument comes filled to the parser. The parser adds regions and successors to
/// the `OpSpec`, and the printer takes them from the op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DirectiveArg<'f, V> {
    /// For `$operands`.
    pub operands: SmallVec<[V; 4]>,
    /// For `type($x)`.
    pub types: TypeList,
    /// For `$property`. The printer gets the default of one that is absent.
    pub attr: Option<Attr>,
    /// For `"text"`.
    pub text: &'f str,
    /// For `$regions`, in the printer: the number of the first among the op's regions.
    pub first_region: usize,
}

/// An argument that a directive's parser fills.
pub type ParsedArg<'f> = DirectiveArg<'f, Operand>;
/// An argument that a directive's printer shows.
pub type PrintedArg<'f> = DirectiveArg<'f, Value>;

impl<V> Default for DirectiveArg<'_, V> {
    fn default() -> Self {
        Self { operands: SmallVec::new(), types: TypeList::new(), attr: None, text: "", first_region: 0 }
    }
}

impl OpDirective {
    /// A directive with `N` arguments. Several may share a name if they differ in that.
    ///
    /// The space before it is printed for it. If it starts an optional group, the group is absent when the parser
    /// takes nothing.
    pub fn new<const N: usize>(
        name: impl Into<Text>,
        parse: impl Fn(&mut OpParser<'_>, &mut OpSpec, &mut [ParsedArg<'_>; N]) -> ParseResult<()>
        + Send
        + Sync
        + 'static,
        print: impl Fn(&mut OpPrinter<'_>, OpRef<'_>, &[PrintedArg<'_>; N]) + Send + Sync + 'static,
    ) -> Self {
        const COUNTED: &str = "the format has as many arguments as the directive";
        Self {
            signature: Signature { name: name.into(), arguments: N, sorts: None },
            parse: Arc::new(move |p, spec, arguments| parse(p, spec, arguments.try_into().expect(COUNTED))),
            print: Arc::new(move |p, op, arguments| print(p, op, arguments.try_into().expect(COUNTED))),
        }
    }

    /// Keeps it from serving a directive that has its name but other sorts of arguments, and so another meaning.
    pub(super) fn taking(mut self, sorts: &'static [Sort]) -> Self {
        debug_assert_eq!(sorts.len(), self.signature.arguments);
        self.signature.sorts = Some(sorts);
        self
    }

    /// Its name in formats.
    pub fn name(&self) -> &str {
        &self.signature.name
    }
}
