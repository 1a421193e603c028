//! Hands the portable component and its WIT to other hosts.

use std::io::Read;
use std::path::PathBuf;

use clap::Subcommand;
use lzma_rust2::LzmaReader;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::base::disk;
use crate::base::error::Result;
use crate::fronts::terminal::output::Output;

pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (", env!("OKSTRA_WIT_PACKAGE"), ")");
const WIT_PACKAGE: &str = env!("OKSTRA_WIT_PACKAGE");
const WIT_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/wit_files.rs"));
static PACKED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/okstra-discussion.wasm.lzma"));

#[derive(Subcommand)]
pub enum Component {
    /// Write okstra-discussion.wasm and its wit/ folder, and print the digest
    #[command(after_help = "Example:\n  okstra component export --output vendor/okstra")]
    Export {
        /// The folder to write to; files of an earlier export are replaced
        #[arg(long, value_name = "DIR")]
        output: PathBuf,
    },
}

impl Component {
    pub fn run(self) -> Result<Output> {
        let Self::Export { output } = self;
        let (component, wit) = (output.join("okstra-discussion.wasm"), output.join("wit"));
        let mut portable = Vec::new();
        LzmaReader::new_mem_limit(PACKED, u32::MAX, None)
            .and_then(|mut packed| packed.read_to_end(&mut portable))
            .expect("the build packed it");
        disk::replace(&component, &portable)?;
        for (name, text) in WIT_FILES {
            disk::replace(&wit.join(name), text.as_bytes())?;
        }
        let digest = format!("sha256:{:x}", Sha256::digest(&portable));
        let (path, wit) = (component.to_string_lossy(), wit.to_string_lossy());
        Ok(Output::new(
            json!({"path": path, "digest": digest, "witPath": wit, "witPackage": WIT_PACKAGE}),
            format!("Component: {path}\nDigest:    {digest}\nWIT:       {wit} ({WIT_PACKAGE})"),
        ))
    }
}
