//! WASI, which Rust's standard library imports. It grants nothing but a place for a panic's message.

use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Linker};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::State;

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

pub fn empty_context(stderr: MemoryOutputPipe) -> WasiCtx {
    WasiCtx::builder().stderr(stderr).allow_tcp(false).allow_udp(false).build()
}

/// Links WASI with clocks that trap when called. The deadline interrupts only the component's own code, so a sleep
/// in the host would outlast it. The clocks cannot be left out, because a standard library may import one that it
/// never calls.
pub fn link(linker: &mut Linker<State>, component: &Component) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    linker.allow_shadowing(true);
    let (engine, world) = (component.engine(), component.component_type());
    for (name, import) in world.imports(engine).filter(|(name, _)| name.starts_with("wasi:clocks/")) {
        let ComponentItem::ComponentInstance(interface) = import.ty else { continue };
        let mut clock = linker.instance(name)?;
        for (function, item) in interface.exports(engine) {
            if matches!(item.ty, ComponentItem::ComponentFunc(_)) {
                clock.func_new(function, |_, _, _, _| wasmtime::bail!("it was not granted a clock"))?;
            }
        }
    }
    linker.allow_shadowing(false);
    Ok(())
}
