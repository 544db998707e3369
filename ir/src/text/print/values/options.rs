//! How to print.

/// The choices behind mlir-opt's `--mlir-print-*` and `--mlir-elide-*` flags. All are off by default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Prints every op in generic form.
    pub generic: bool,
    /// Prints locations.
    pub debug_info: bool,
    /// Prints locations in a short form that cannot be read back.
    pub pretty_debug_info: bool,
    /// Prints no aliases, and numbers values without regard to the enclosing ops.
    pub local_scope: bool,
    /// Prints `{...}` in place of each region.
    pub skip_regions: bool,
    /// Adds a comment with the users of each value.
    pub value_users: bool,
    /// Uses no value number twice in the output.
    pub unique_ssa_ids: bool,
    /// Names a value after the first name in its location.
    pub names_from_locations: bool,
    /// Prints `dense_resource<__elided__>` for elements attributes with more elements than this.
    pub elide_elements_above: Option<u64>,
    /// Leaves out resources whose text is longer than this.
    pub elide_resources_above: Option<u64>,
    /// Prints dense elements in hex when there are more than this, rather than more than 100.
    pub hex_elements_above: Option<u64>,
}
