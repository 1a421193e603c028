//! Ctrl-C and its kin, as a flag, so that workers are ended and a draft is left in good order.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// The first use takes the signals over. A command that never asks for it is ended by them as usual.
pub fn flag() -> &'static AtomicBool {
    static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
        let flag = Arc::default();
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, Arc::clone(&flag)).expect("these signals can be handled");
        }
        flag
    });
    &FLAG
}
