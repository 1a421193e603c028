//! An extension of Gemini CLI that passes the workers' variables to the server, from which Gemini otherwise removes
//! whatever looks like a secret. Gemini merges the extension's entry with the server's own.
//!
//! The same `$NAME` references would work in `settings.json`, but each later `gemini mcp add` saves that file with the
//! references replaced by their values. Gemini never writes an extension's manifest.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use super::Change;
use crate::base::error::{Error, Result};
use crate::base::{disk, text};
use crate::workers::variables;

/// It also tells okstra's manifest from another of the same name.
const DESCRIPTION: &str = "Passes the workers' variables to okstra's MCP server. Written by okstra install.";
const ENVIRONMENT: &str = "/mcpServers/okstra/env";

pub struct GeminiExtension {
    pub path: PathBuf,
}

impl GeminiExtension {
    /// Gemini has extensions only in the user's home.
    pub fn locate() -> Option<Self> {
        let moved = env::var_os("GEMINI_CLI_HOME").filter(|it| !it.is_empty());
        let home = moved.map(PathBuf::from).or_else(env::home_dir)?;
        Some(Self { path: home.join(".gemini/extensions/okstra/gemini-extension.json") })
    }

    /// The manifest, if there is one that okstra wrote.
    fn own_manifest(&self) -> Option<Value> {
        let manifest: Value = serde_json::from_str(&text::read_file(&self.path).ok()?).ok()?;
        (manifest.get("description")? == DESCRIPTION).then_some(manifest)
    }

    pub fn is_installed(&self) -> bool {
        self.own_manifest().is_some()
    }

    /// Only adds variables, so those that the user has added stay.
    pub fn install(&self, dry_run: bool) -> Result<Change> {
        let before = self.own_manifest();
        if before.is_none() && self.path.symlink_metadata().is_ok() {
            return Ok(Change::Kept);
        }
        let empty = json!({
            "name": "okstra", "version": "1.0.0", "description": DESCRIPTION, "mcpServers": {"okstra": {"env": {}}},
        });
        let mut manifest = before.clone().unwrap_or(empty);
        let Some(Value::Object(environment)) = manifest.pointer_mut(ENVIRONMENT) else {
            return Ok(Change::Kept);
        };
        for name in variables::needed() {
            environment.entry(&name).or_insert_with(|| format!("${{{name}:-}}").into());
        }
        let change = match before {
            Some(before) if before == manifest => return Ok(Change::Unchanged),
            Some(_) => Change::Updated,
            None => Change::Created,
        };
        if !dry_run {
            disk::replace(&self.path, format!("{manifest:#}\n").as_bytes())?;
        }
        Ok(change)
    }

    pub fn uninstall(&self, dry_run: bool) -> Result<Change> {
        if !self.is_installed() {
            return Ok(if self.path.exists() { Change::Kept } else { Change::Absent });
        }
        if !dry_run {
            fs::remove_file(&self.path).map_err(Error::io("remove", &self.path))?;
            let _ = fs::remove_dir(self.path.with_file_name(""));
        }
        Ok(Change::Removed)
    }
}

/// The extension can only pass an unset variable as an empty one, which is not the same: an empty `SSL_CERT_FILE`
/// names no certificates, and an empty key hides the one in an `.env`. So the server starts again without those.
pub fn restart_without_empty_variables() -> Result<()> {
    let empty = env::vars_os().filter(|(_, value)| value.is_empty()).map(|(name, _)| name);
    let unset: Vec<_> = empty.filter(|name| name.to_str().is_some_and(variables::is_needed)).collect();
    if unset.is_empty() {
        return Ok(());
    }
    let program = env::current_exe().map_err(Error::io("find", "okstra".as_ref()))?;
    let mut server = Command::new(&program);
    for name in unset {
        server.env_remove(name);
    }
    Err(Error::io("start", &program)(server.args(env::args_os().skip(1)).exec()))
}
