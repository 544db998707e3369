//! The passes that pipelines can name.

use std::collections::BTreeMap;
use std::sync::Arc;

use isopass_ir::Context;

use super::{Instance, OptionValue, OptionValues, PassDef, PassInstance, PassOption};
use crate::{PipelineError, Tag};

/// Passes by name. Cloning is cheap.
#[derive(Clone, Default)]
pub struct PassRegistry {
    passes: BTreeMap<String, Arc<PassDef>>,
    fallback: Option<Arc<Fallback>>,
}

type Fallback = dyn Fn(&str, &str) -> PassDef + Send + Sync;

impl PassRegistry {
    /// A registry with no passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pass, in place of any with the same name.
    pub fn register(&mut self, def: PassDef) {
        self.passes.insert(def.name().into(), Arc::new(def));
    }

    /// Has [`create`](Self::create) accept every pass. `make` gets the name and the text of the options of one that is
    /// not registered, or that refuses those options.
    pub fn set_fallback(&mut self, make: impl Fn(&str, &str) -> PassDef + Send + Sync + 'static) {
        self.fallback = Some(Arc::new(make));
    }

    /// The pass with this name.
    pub fn get(&self, name: &str) -> Option<&PassDef> {
        self.passes.get(name).map(Arc::as_ref)
    }

    /// The passes, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = &PassDef> {
        self.passes.values().map(Arc::as_ref)
    }

    /// The runtime's own tags and all that the passes declare, sorted by name.
    pub fn tags(&self) -> Vec<Tag<'static>> {
        let declared = self.iter().flat_map(PassDef::tags).copied();
        let mut tags: Vec<_> = Tag::built_in().chain(declared).collect();
        tags.sort_unstable_by_key(|tag| tag.name());
        tags.dedup();
        tags
    }

    /// Makes an instance of a pass for IR of `ctx`. `options` is text such as `a=1 b={x,y}`.
    ///
    /// # Errors
    /// If the pass or an option is unknown, or a value is refused.
    pub fn create(&self, name: &str, options: &str, ctx: &Context) -> Result<PassInstance, PipelineError> {
        let instantiate = |def: Arc<PassDef>, own_options| {
            let (given_options, options) = (options.to_owned(), OptionValues::parse(&def, own_options)?);
            let pass = (def.factory)(&PassSetup { options: &options, registry: self, ctx })?;
            Ok(PassInstance(Arc::new(Instance { def, options, given_options, pass, ctx: ctx.clone() })))
        };
        let registered =
            match self.passes.get(name) {
                Some(def) => instantiate(Arc::clone(def), options),
                None => Err(PipelineError::unknown_pass(name)
                    .suggesting(name, self.passes.keys().map(String::as_str))),
            };
        match (registered, &self.fallback) {
            (Err(_), Some(make)) => instantiate(Arc::new(make(name, options)), ""),
            (outcome, _) => outcome,
        }
    }
}

/// What a pass is made from.
pub struct PassSetup<'a> {
    options: &'a OptionValues,
    registry: &'a PassRegistry,
    ctx: &'a Context,
}

impl<'a> PassSetup<'a> {
    /// The value that the pipeline gave an option, or its default.
    ///
    /// # Errors
    /// If the pass did not declare the option.
    pub fn get<T: OptionValue>(&self, option: &PassOption<T>) -> Result<T, PipelineError> {
        self.options.get(option)
    }

    /// The context of the IR that the pass will run on.
    pub fn ctx(&self) -> &'a Context {
        self.ctx
    }

    /// The registry, for passes that run pipelines of their own.
    pub fn registry(&self) -> &'a PassRegistry {
        self.registry
    }
}
