//! One worker's settings: a `[workers.NAME]` table of `config.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub command: Option<Vec<String>>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub model: Option<String>,
    timeout_seconds: NonZeroU32,
    pub attempts: NonZeroU32,
    pub writable: Vec<PathBuf>,
    pub sandbox: SandboxChoice,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            command: None,
            args: Vec::new(),
            env: BTreeMap::new(),
            model: None,
            timeout_seconds: const { NonZeroU32::new(900).unwrap() },
            attempts: const { NonZeroU32::new(2).unwrap() },
            writable: Vec::new(),
            sandbox: SandboxChoice::Auto,
        }
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SandboxChoice {
    Auto,
    Off,
}

impl Settings {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.get().into())
    }
}
