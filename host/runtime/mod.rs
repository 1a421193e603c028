//! Runs the component. Each call gets a new instance with nothing but its [`Grants`], so no handle, memory or
//! lock outlives the call.

pub mod bindings;
mod files;
pub mod folder;
mod grants;
mod locks;
mod settings;
mod tools;

use std::sync::OnceLock;
use std::time::Duration;

use wasmtime::component::{Component, HasSelf, Linker, ResourceTable};
use wasmtime::{Engine, StoreLimits, StoreLimitsBuilder};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use self::bindings::{Discussion, DiscussionPre, Refusal};
pub use self::grants::Grants;
use crate::error::{Error, Result};

const MEMORY_LIMIT: usize = 1 << 30;
const DEADLINE: Duration = Duration::from_secs(120);
const TICK: Duration = Duration::from_secs(1);
const PANIC_MESSAGE_LIMIT: usize = 4096;

pub type Store = wasmtime::Store<State>;
/// A trap, a refusal, or an answer.
pub type Called<T> = wasmtime::Result<Result<T, Refusal>>;

pub struct State {
    grants: Grants,
    holds_lock: bool,
    table: ResourceTable,
    wasi: WasiCtx,
    limits: StoreLimits,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

impl bindings::types::Host for State {}

pub struct Runtime {
    component: DiscussionPre<State>,
    deadline: Duration,
}

impl Runtime {
    /// The component that `build.rs` compiled into this binary.
    pub fn embedded() -> Result<&'static Self> {
        static RUNTIME: OnceLock<Result<Runtime>> = OnceLock::new();
        let load = || {
            let engine = Engine::new(&settings::engine_config())?;
            let precompiled = include_bytes!(concat!(env!("OUT_DIR"), "/okstra-discussion.cwasm"));
            // SAFETY: these bytes are our own build's output for the same engine settings, and part of the binary.
            #[allow(unsafe_code)]
            let component = unsafe { Component::deserialize(&engine, precompiled) }?;
            Self::link(&component, DEADLINE)
        };
        let unloadable =
            |cause| Error::new("component", format!("The component cannot be loaded: {cause:#}."));
        RUNTIME.get_or_init(|| load().map_err(unloadable)).as_ref().map_err(Error::clone)
    }

    fn link(component: &Component, deadline: Duration) -> wasmtime::Result<Self> {
        let mut linker = Linker::new(component.engine());
        wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
        Discussion::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        let engine = component.engine().weak();
        std::thread::spawn(move || {
            std::thread::sleep(TICK);
            while engine.upgrade().inspect(Engine::increment_epoch).is_some() {
                std::thread::sleep(TICK);
            }
        });
        Ok(Self { component: DiscussionPre::new(linker.instantiate_pre(component)?)?, deadline })
    }

    pub fn call<T>(
        &self,
        grants: Grants,
        export: impl FnOnce(&Discussion, &mut Store) -> Called<T>,
    ) -> Result<T> {
        let stderr = MemoryOutputPipe::new(PANIC_MESSAGE_LIMIT);
        let state = State {
            grants,
            holds_lock: false,
            table: ResourceTable::new(),
            wasi: WasiCtx::builder().stderr(stderr.clone()).allow_tcp(false).allow_udp(false).build(),
            limits: StoreLimitsBuilder::new().memory_size(MEMORY_LIMIT).trap_on_grow_failure(true).build(),
        };
        let mut store = Store::new(self.component.engine(), state);
        store.limiter(|state| &mut state.limits);
        store.set_epoch_deadline(self.deadline.div_duration_f64(TICK) as u64);
        let called = self.component.instantiate(&mut store).and_then(|guest| export(&guest, &mut store));
        let answer = called.map_err(|trap| {
            let cause = match trap.downcast_ref() {
                Some(wasmtime::Trap::Interrupt) => {
                    format!("it passed its deadline of {} s", self.deadline.as_secs())
                }
                _ => format!("{} {}", trap.root_cause(), String::from_utf8_lossy(&stderr.contents()).trim()),
            };
            Error::new("component", format!("The component was stopped: {}.", cause.trim()))
                .hint("What was recorded before is safe. A call may use 1 GiB of memory.")
        })?;
        Ok(answer?)
    }
}

/// Calls an export that needs no import.
pub fn pure<T>(export: impl FnOnce(&Discussion, &mut Store) -> Called<T>) -> Result<T> {
    Runtime::embedded()?.call(Grants::default(), export)
}

pub fn secret_kinds(text: &str) -> Result<Vec<String>> {
    pure(|guest, store| guest.views().call_secret_kinds(store, text).map(Ok))
}
