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
    /// Starts an agent that speaks the Agent Client Protocol.
    pub acp: Option<Vec<String>>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub model: Option<String>,
    timeout_seconds: NonZeroU32,
    implement_timeout_seconds: NonZeroU32,
    pub attempts: NonZeroU32,
    pub writable: Vec<PathBuf>,
    pub sandbox: SandboxChoice,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            command: None,
            acp: None,
            args: Vec::new(),
            env: BTreeMap::new(),
            model: None,
            timeout_seconds: const { NonZeroU32::new(900).unwrap() },
            implement_timeout_seconds: const { NonZeroU32::new(3600).unwrap() },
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

/// How long an attempt may take, and the key that says so.
#[derive(Clone, Copy)]
pub struct Timeout {
    pub length: Duration,
    pub key: &'static str,
}

impl Settings {
    /// The user's own program for this worker, with its arguments, and the key that names it.
    pub fn own_program(&self) -> Option<(&'static str, &[String])> {
        let command = self.command.as_deref().map(|words| ("command", words));
        command.or(self.acp.as_deref().map(|words| ("acp", words)))
    }

    pub fn timeout(&self, is_executor: bool) -> Timeout {
        let (seconds, key) = if is_executor {
            (self.implement_timeout_seconds, "implement-timeout-seconds")
        } else {
            (self.timeout_seconds, "timeout-seconds")
        };
        Timeout { length: Duration::from_secs(seconds.get().into()), key }
    }
}
