//! The okstra host.
