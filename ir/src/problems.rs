//! Checks a dialect's definitions, whose parts belong to every layer.

use crate::Context;

impl Context {
    /// What is wrong with the formats, defaults and type rules of a dialect's ops. They are compiled on first
    /// use, and an op whose format is wrong has only the generic form; so a dialect's tests should call this.
    pub fn definition_problems(&self, dialect: &str) -> Vec<String> {
        let ops = self.ops_of_dialect(dialect);
        let lazy_part = self.dialect(dialect).filter(|_| self.load_dialect(dialect.as_bytes()));
        let strays = lazy_part
            .into_iter()
            .flat_map(|part| &part.lent_patterns)
            .filter(|pattern| pattern.root_name().is_none_or(|root| root.split('.').next() != Some(dialect)));
        ops.flat_map(|info| {
            let problems = info.layout(self).into_iter().flat_map(|layout| &layout.problems);
            problems.map(move |problem| format!("{}: {problem}", info.name()))
        })
        .chain(
            self.structured_defs(dialect)
                .filter_map(|def| Some(format!("{}: its format {}", def.name(), def.format_problem()?))),
        )
        .chain(strays.map(|pattern| format!("{}: its root is in another dialect", pattern.name())))
        .collect()
    }
}
