//! The `locks` import.

use wasmtime::component::Resource;

use crate::runtime::bindings::Refusal;
use crate::runtime::bindings::files::Scope;
use crate::runtime::bindings::locks::{Host, HostLock};
use crate::runtime::locks::Lock;
use crate::runtime::{State, denied, store};

impl Host for State {
    fn acquire(&mut self) -> Result<Resource<Lock>, Refusal> {
        let grants = &self.grants;
        let (Some(root), Some(project_id), false) =
            (&grants.project_root, &grants.write_as_project, self.holds_lock)
        else {
            return Err(denied("the lock").into());
        };
        store::create_store(root, project_id)?;
        let lock = Lock::take(&grants.open(&Scope::Task)?)?;
        let lock = self.table.push(lock).map_err(|_| denied("so many handles"))?;
        self.holds_lock = true;
        Ok(lock)
    }
}

impl HostLock for State {
    fn drop(&mut self, lock: Resource<Lock>) -> wasmtime::Result<()> {
        self.holds_lock = false;
        let lock = self.table.delete(lock)?;
        if !self.has_failed_write {
            lock.finish();
        }
        Ok(())
    }
}
