//! The project as it will be after a repair, for the commands that only read.
//!
//! A dry run and a real one both report what those commands find here, so neither can differ from the other, or from
//! what the user finds afterwards.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::base::error::{Error, Result};
use crate::base::wit::{MemoryEntry, Scope, ToolOutput};
use crate::store::io::{Files, Host};

/// The text of each file that the repair writes, by its path in the task's folder.
type Written = Rc<BTreeMap<String, String>>;

pub struct Preview<'a> {
    host: &'a dyn Host,
    written: Written,
}

impl<'a> Preview<'a> {
    pub fn new<'b>(host: &'a dyn Host, written: impl Iterator<Item = (&'b String, &'b String)>) -> Self {
        Self { host, written: Rc::new(written.map(|(file, text)| (file.clone(), text.clone())).collect()) }
    }
}

fn refuse<T>() -> Result<T> {
    Err(Error::new("denied", "The preview of a repair only reads."))
}

impl Host for Preview<'_> {
    fn open(&self, scope: &Scope) -> Result<Rc<dyn Files>> {
        let written = if matches!(scope, Scope::Task) { self.written.clone() } else { Written::default() };
        Ok(Rc::new(PreviewFiles { stored: self.host.open(scope)?, written }))
    }

    fn lock(&self) -> Result<Box<dyn Any>> {
        refuse()
    }

    fn memory_add(&self, _: &MemoryEntry) -> Result<ToolOutput> {
        refuse()
    }
}

struct PreviewFiles {
    stored: Rc<dyn Files>,
    written: Written,
}

impl Files for PreviewFiles {
    fn read(&self, path: &str, offset: u64, limit: u32) -> Result<Option<(Vec<u8>, u64)>> {
        let Some(text) = self.written.get(path) else { return self.stored.read(path, offset, limit) };
        let rest = text.as_bytes().get(offset as usize..).unwrap_or_default();
        Ok(Some((rest[..rest.len().min(limit as usize)].to_vec(), text.len() as u64)))
    }

    fn entries(&self, path: &str) -> Result<Vec<String>> {
        self.stored.entries(path)
    }

    fn append(&self, _: &str, _: &str) -> Result<()> {
        refuse()
    }

    fn truncate(&self, _: &str, _: u64) -> Result<()> {
        refuse()
    }

    fn create(&self, _: &str, _: &[u8]) -> Result<bool> {
        refuse()
    }

    fn replace(&self, _: &str, _: &str, _: bool) -> Result<()> {
        refuse()
    }

    fn rename(&self, _: &str, _: &str) -> Result<()> {
        refuse()
    }
}
