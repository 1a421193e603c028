//! Runs the component. Each call gets a new instance with nothing but its [`Grants`], so no handle, memory or
//! lock outlives the call.

pub mod bindings;
pub mod folder;
mod grants;
mod imports;
mod limits;
pub mod locks;
mod precompiled;
mod settings;
pub mod store;
#[cfg(test)]
mod tests;
mod wasi;

use std::sync::OnceLock;
use std::time::Duration;

use wasmtime::component::{Component, HasSelf, Instance, InstancePre, Linker, ResourceTable};
use wasmtime_wasi::WasiCtx;
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;

use self::bindings::{Discussion, Refusal};
pub use self::grants::Grants;
use self::limits::MemoryBudget;
use crate::base::error::{Error, Result};

const PANIC_MESSAGE_LIMIT: usize = 4096;

pub type Store = wasmtime::Store<State>;
/// A trap, a refusal, or an answer.
pub type Called<T> = wasmtime::Result<Result<T, Refusal>>;

pub struct State {
    grants: Grants,
    holds_lock: bool,
    has_failed_write: bool,
    table: ResourceTable,
    wasi: WasiCtx,
    memory: MemoryBudget,
}

impl bindings::types::Host for State {}

fn denied(what: &str) -> Error {
    Error::new("denied", format!("The component was not granted {what}."))
}

pub struct Runtime {
    component: InstancePre<State>,
    deadline: Duration,
}

impl Runtime {
    /// The component that `build.rs` compiled into this binary.
    pub fn embedded() -> Result<&'static Self> {
        static RUNTIME: OnceLock<Result<Runtime>> = OnceLock::new();
        let load = || Self::link(&precompiled::load()?, limits::DEADLINE);
        let unloadable =
            |cause| Error::new("component", format!("The component cannot be loaded: {cause:#}."));
        RUNTIME.get_or_init(|| load().map_err(unloadable)).as_ref().map_err(Error::clone)
    }

    fn link(component: &Component, deadline: Duration) -> wasmtime::Result<Self> {
        let mut linker = Linker::new(component.engine());
        wasi::link(&mut linker, component)?;
        Discussion::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        limits::keep_time(component.engine());
        Ok(Self { component: linker.instantiate_pre(component)?, deadline })
    }

    pub fn call<T>(
        &self,
        grants: Grants,
        export: impl FnOnce(&Discussion, &mut Store) -> Called<T>,
    ) -> Result<T> {
        self.run(grants, |instance, store| export(&Discussion::new(&mut *store, instance)?, store))
    }

    fn run<T>(&self, grants: Grants, export: impl FnOnce(&Instance, &mut Store) -> Called<T>) -> Result<T> {
        let stderr = MemoryOutputPipe::new(PANIC_MESSAGE_LIMIT);
        let called =
            self.instantiate(grants, &stderr).and_then(|(guest, mut store)| export(&guest, &mut store));
        Ok(called.map_err(|trap| self.stopped(&trap, &stderr.contents()))??)
    }

    fn instantiate(&self, grants: Grants, stderr: &MemoryOutputPipe) -> wasmtime::Result<(Instance, Store)> {
        let state = State {
            grants,
            holds_lock: false,
            has_failed_write: false,
            table: ResourceTable::new(),
            wasi: wasi::empty_context(stderr.clone()),
            memory: MemoryBudget::default(),
        };
        let mut store = Store::new(self.component.engine(), state);
        limits::impose(&mut store, self.deadline);
        Ok((self.component.instantiate(&mut store)?, store))
    }

    fn stopped(&self, trap: &wasmtime::Error, stderr: &[u8]) -> Error {
        let cause = match (trap.downcast_ref(), String::from_utf8_lossy(stderr).trim()) {
            (Some(wasmtime::Trap::Interrupt), _) => {
                format!("it passed its deadline of {} s", self.deadline.as_secs())
            }
            (_, "") => trap.root_cause().to_string(),
            (_, last_words) => format!("{}. It said: {last_words}", trap.root_cause()),
        };
        Error::new("component", format!("The component was stopped: {cause}."))
            .hint("What was recorded before is safe.")
    }
}
