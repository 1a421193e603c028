//! How much of the machine one call may use.

use std::time::Duration;

use wasmtime::{Engine, ResourceLimiter};

use super::Store;

pub const DEADLINE: Duration = Duration::from_secs(120);
const TICK: Duration = Duration::from_secs(1);
/// The largest allowed log is in memory several times over: as state, as a draft, and as that draft's text.
const MEMORY_LIMIT: usize = 2 << 30;
/// Limits the arguments of one import, and one answer. A whole log of 256 MiB must fit.
const TRANSFER_LIMIT: usize = 512 << 20;
/// Handles are limited because each open folder holds one of the host's file descriptors.
const MOST_HANDLES: usize = 128;

pub fn impose(store: &mut Store, deadline: Duration) {
    store.limiter(|state| &mut state.memory);
    store.set_hostcall_fuel(TRANSFER_LIMIT);
    store.data_mut().table.set_max_capacity(MOST_HANDLES);
    // The call may start just before a tick, so one tick is added to give it the full time.
    store.set_epoch_deadline(deadline.div_duration_f64(TICK) as u64 + 1);
}

/// Advances the engine's epoch for as long as the engine lives.
pub fn keep_time(engine: &Engine) {
    let engine = engine.weak();
    std::thread::spawn(move || {
        std::thread::sleep(TICK);
        while engine.upgrade().inspect(Engine::increment_epoch).is_some() {
            std::thread::sleep(TICK);
        }
    });
}

/// Counts all memories and tables together, since a component may declare any number of each.
#[derive(Default)]
pub struct MemoryBudget {
    used: usize,
}

impl MemoryBudget {
    fn spend(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.used = self.used.saturating_add(bytes);
        wasmtime::ensure!(self.used <= MEMORY_LIMIT, "it passed its limit of 2 GiB of memory");
        Ok(true)
    }
}

impl ResourceLimiter for MemoryBudget {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.spend(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.spend(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }
}
