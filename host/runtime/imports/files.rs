//! The `files` import.

use wasmtime::component::Resource;

use crate::base::error::Result;
use crate::runtime::bindings::Refusal;
use crate::runtime::bindings::files::{Chunk, Content, Host, HostFolder, Scope};
use crate::runtime::folder::Folder;
use crate::runtime::{State, denied};

type Handle = Resource<Folder>;

impl State {
    fn folder(&self, handle: &Handle) -> Result<&Folder, Refusal> {
        Ok(self.table.get(handle).map_err(|_| denied("that folder"))?)
    }

    fn write<T>(&mut self, handle: &Handle, write: impl FnOnce(&Folder) -> Result<T>) -> Result<T, Refusal> {
        Ok(write(self.folder(handle)?).inspect_err(|_| self.has_failed_write = true)?)
    }
}

impl Host for State {
    fn open(&mut self, scope: Scope) -> Result<Handle, Refusal> {
        Ok(self.table.push(self.grants.open(&scope)?).map_err(|_| denied("so many folders"))?)
    }
}

impl HostFolder for State {
    fn read(
        &mut self,
        handle: Handle,
        path: String,
        offset: u64,
        limit: u32,
    ) -> Result<Option<Chunk>, Refusal> {
        let content = |bytes| {
            String::from_utf8(bytes).map_or_else(|other| Content::Bytes(other.into_bytes()), Content::Text)
        };
        Ok(self
            .folder(&handle)?
            .read(&path, offset, limit)?
            .map(|(bytes, size)| Chunk { content: content(bytes), size }))
    }

    fn entries(&mut self, handle: Handle, path: String) -> Result<Vec<String>, Refusal> {
        Ok(self.folder(&handle)?.entries(&path)?)
    }

    fn append(&mut self, handle: Handle, path: String, text: String) -> Result<(), Refusal> {
        self.write(&handle, |folder| folder.append(&path, &text))
    }

    fn truncate(&mut self, handle: Handle, path: String, size: u64) -> Result<(), Refusal> {
        self.write(&handle, |folder| folder.truncate(&path, size))
    }

    fn create(&mut self, handle: Handle, path: String, content: Content) -> Result<bool, Refusal> {
        let bytes = match content {
            Content::Text(text) => text.into_bytes(),
            Content::Bytes(bytes) => bytes,
        };
        self.write(&handle, |folder| folder.create(&path, &bytes))
    }

    fn replace(&mut self, handle: Handle, path: String, text: String, durable: bool) -> Result<(), Refusal> {
        self.write(&handle, |folder| folder.replace(&path, text.as_bytes(), durable))
    }

    fn rename(&mut self, handle: Handle, path: String, to: String) -> Result<(), Refusal> {
        self.write(&handle, |folder| folder.rename(&path, &to))
    }

    fn drop(&mut self, handle: Handle) -> wasmtime::Result<()> {
        Ok(self.table.delete(handle).map(drop)?)
    }
}
