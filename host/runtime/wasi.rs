//! WASI, which Rust's standard library imports. It grants nothing but a place for a panic's message.

use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, HasSelf, Linker, ResourceTable};
use wasmtime_wasi::cli::{WasiCli, WasiCliView};
use wasmtime_wasi::p2::bindings::sync::io;
use wasmtime_wasi::p2::bindings::{cli, random};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::random::{WasiRandom, WasiRandomView};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::State;

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

pub fn empty_context(stderr: MemoryOutputPipe) -> WasiCtx {
    WasiCtx::builder().stderr(stderr).build()
}

/// Links only what a standard library imports unasked. WASI's files and sockets are left out, so a component that
/// wants them does not load, and their code is not in the binary.
pub fn link(linker: &mut Linker<State>, component: &Component) -> wasmtime::Result<()> {
    io::error::add_to_linker::<_, HasSelf<ResourceTable>>(linker, |state| &mut state.table)?;
    io::poll::add_to_linker::<_, HasSelf<ResourceTable>>(linker, |state| &mut state.table)?;
    io::streams::add_to_linker::<_, HasSelf<ResourceTable>>(linker, |state| &mut state.table)?;
    random::insecure_seed::add_to_linker::<_, WasiRandom>(linker, State::random)?;
    for add_interface in [
        cli::environment::add_to_linker::<_, WasiCli>,
        cli::exit::add_to_linker::<_, WasiCli>,
        cli::stdin::add_to_linker::<_, WasiCli>,
        cli::stdout::add_to_linker::<_, WasiCli>,
        cli::stderr::add_to_linker::<_, WasiCli>,
        cli::terminal_input::add_to_linker::<_, WasiCli>,
        cli::terminal_output::add_to_linker::<_, WasiCli>,
        cli::terminal_stdin::add_to_linker::<_, WasiCli>,
        cli::terminal_stdout::add_to_linker::<_, WasiCli>,
        cli::terminal_stderr::add_to_linker::<_, WasiCli>,
    ] {
        add_interface(linker, State::cli)?;
    }
    link_clocks_that_trap(linker, component)
}

/// The deadline interrupts only the component's own code, so a sleep in the host would outlast it. The clocks cannot
/// be left out, because a standard library may import one that it never calls.
fn link_clocks_that_trap(linker: &mut Linker<State>, component: &Component) -> wasmtime::Result<()> {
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
    Ok(())
}
