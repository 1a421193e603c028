//! The engine's settings. `build.rs` includes this file, because precompiled code loads only under the same ones.

pub fn engine_config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true);
    // Backtraces are off because no message shows one, and every command would pay for loading their tables.
    config.wasm_backtrace_max_frames(None);
    config.generate_address_map(false).debug_symbols(false).native_unwind_info(false);
    config
}
