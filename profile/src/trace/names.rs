//! Interned strings.

use std::ops::Index;
use std::sync::Arc;

use hashbrown::HashMap;

use super::json;

/// An interned string. The default is the empty string, which stands for "none".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Name(u32);

impl Name {
    pub(crate) const NONE: Name = Name(0);
    /// The counter series `memory.resident_mb`.
    pub(crate) const RESIDENT_MEMORY: Name = Name(1);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Names {
    texts: Vec<Arc<str>>,
    ids: HashMap<Arc<[u8]>, Name>,
}

impl Names {
    /// Interns the inside of a JSON string.
    #[inline]
    pub(crate) fn intern_json(&mut self, raw: &[u8]) -> Name {
        if raw.is_empty() {
            return Name::NONE;
        }
        match self.ids.get(raw) {
            Some(&name) if !raw.contains(&b'\\') => name,
            _ => self.intern(&json::unescape(raw)),
        }
    }

    pub(crate) fn intern(&mut self, text: &str) -> Name {
        if let Some(&name) = self.ids.get(text.as_bytes()) {
            return name;
        }
        let name = Name(self.texts.len() as u32);
        let text = Arc::<str>::from(text);
        self.ids.insert(text.clone().into(), name);
        self.texts.push(text);
        name
    }

    /// Interns all of `other`, and returns the function from its names to ours.
    pub(crate) fn adopt(&mut self, other: &Names) -> impl Fn(Name) -> Name + use<> {
        let ours: Vec<Name> = other.texts.iter().map(|text| self.intern(text)).collect();
        move |name| ours[name.index()]
    }

    pub(crate) fn texts(&self) -> &[Arc<str>] {
        &self.texts
    }
}

impl Default for Names {
    fn default() -> Self {
        let mut names = Names { texts: Vec::new(), ids: HashMap::new() };
        names.intern("");
        names.intern("memory.resident_mb");
        names
    }
}

impl Index<Name> for Names {
    type Output = Arc<str>;

    fn index(&self, name: Name) -> &Arc<str> {
        &self.texts[name.index()]
    }
}
