//! Imports WASI's sockets. It is never run, because the host must refuse to load it.

use std::net::{Ipv4Addr, TcpListener};

fn main() -> std::io::Result<()> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map(drop)
}
