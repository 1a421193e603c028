//! The traits of `io`, answered by the host's imports.

use std::any::Any;
use std::rc::Rc;

use crate::base::error::Result;
use crate::base::wit::bindings::okstra::discussion::files::{self, Content, Folder};
use crate::base::wit::bindings::okstra::discussion::{locks, tools};
use crate::base::wit::{MemoryEntry, Scope, ToolOutput};
use crate::store::io::{Files, Host};

pub struct Imports;

impl Host for Imports {
    fn open(&self, scope: &Scope) -> Result<Rc<dyn Files>> {
        Ok(Rc::new(files::open(scope)?))
    }

    fn lock(&self) -> Result<Box<dyn Any>> {
        Ok(Box::new(locks::acquire()?))
    }

    fn memory_add(&self, entry: &MemoryEntry) -> Result<ToolOutput> {
        tools::memory_add(entry)
    }
}

impl Files for Folder {
    fn read(&self, path: &str, offset: u64, limit: u32) -> Result<Option<(Vec<u8>, u64)>> {
        Ok(Folder::read(self, path, offset, limit)?.map(|chunk| match chunk.content {
            Content::Text(text) => (text.into_bytes(), chunk.size),
            Content::Bytes(bytes) => (bytes, chunk.size),
        }))
    }

    fn entries(&self, path: &str) -> Result<Vec<String>> {
        Folder::entries(self, path)
    }

    fn append(&self, path: &str, text: &str) -> Result<()> {
        Folder::append(self, path, text)
    }

    fn truncate(&self, path: &str, size: u64) -> Result<()> {
        Folder::truncate(self, path, size)
    }

    fn create(&self, path: &str, bytes: &[u8]) -> Result<bool> {
        let content = String::from_utf8(bytes.into())
            .map_or_else(|other| Content::Bytes(other.into_bytes()), Content::Text);
        Folder::create(self, path, &content)
    }

    fn replace(&self, path: &str, text: &str, durable: bool) -> Result<()> {
        Folder::replace(self, path, text, durable)
    }

    fn rename(&self, path: &str, to: &str) -> Result<()> {
        Folder::rename(self, path, to)
    }
}
