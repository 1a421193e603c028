//! The engine's settings. `build.rs` includes this file, because precompiled code loads only under the same ones.

pub fn engine_config() -> wasmtime::Config {
    let mut config = wasmtime::Config::new();
    config.epoch_interruption(true);
    // No message shows a backtrace, and every command would load the tables for one.
    config.wasm_backtrace_max_frames(None);
    config.generate_address_map(false).debug_symbols(false).native_unwind_info(false);
    config
}
