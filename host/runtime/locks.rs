//! The `locks` import. It is an OS lock, so it dies with its holder.

use std::fs::File;

use wasmtime::component::Resource;

use super::State;
use super::bindings::Refusal;
use super::bindings::files::Scope;
use super::bindings::locks::{Host, HostLock};
use super::grants::denied;
use crate::{disk, project};

const LOCK_FILE: &str = "discussion/.lock";

pub struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // A worker that another thread is just starting shares the descriptor, so closing would not unlock at once.
        let _ = self.0.unlock();
    }
}

impl Host for State {
    fn acquire(&mut self) -> Result<Resource<Lock>, Refusal> {
        let grants = &self.grants;
        let (Some(root), Some(project_id), false) =
            (&grants.project_root, &grants.write_as_project, self.holds_lock)
        else {
            return Err(denied("the lock").into());
        };
        project::create_store(root, project_id)?;
        let file =
            disk::wait_for_lock(grants.open(&Scope::Task)?.lock_file(LOCK_FILE)?, "the discussion's lock")?;
        let lock = self.table.push(Lock(file)).map_err(|_| denied("so many handles"))?;
        self.holds_lock = true;
        Ok(lock)
    }
}

impl HostLock for State {
    fn drop(&mut self, lock: Resource<Lock>) -> wasmtime::Result<()> {
        self.holds_lock = false;
        Ok(self.table.delete(lock).map(drop)?)
    }
}
