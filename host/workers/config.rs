//! The user's `config.toml`. No file in a project is ever read as configuration.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::agents;
use super::roster::{MAX_ANALYSERS, SCOUT, Spec};
use crate::base::error::{Error, Result};
use crate::base::text::{self, fold_name};

#[derive(Debug, Default)]
pub struct Config {
    pub roster: Option<Vec<Spec>>,
    pub convergence: Convergence,
    /// In the order of the file.
    workers: Vec<(String, Settings)>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    roster: Option<Vec<String>>,
    convergence: Convergence,
    workers: BTreeMap<Spanned<String>, Settings>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Convergence {
    pub rounds: u32,
}

impl Default for Convergence {
    fn default() -> Self {
        Self { rounds: 1 }
    }
}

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

    fn check(&self, name: &str) -> Result<(), String> {
        let fits_an_id = |character: char| character.is_alphanumeric() || "-_.".contains(character);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(fits_an_id) {
            return Err("needs a name of letters, digits, `-`, `_` and `.`".into());
        }
        if name == SCOUT {
            return Err("takes the name of the built-in worker, which has no settings".into());
        }
        match &self.command {
            None if agents::named(name).is_none() => return Err("needs a `command`".into()),
            Some(words) if words.first().is_none_or(String::is_empty) => {
                return Err("has a `command` that names no program".into());
            }
            _ => {}
        }
        match self.writable.iter().find(|path| !path.is_absolute() && !path.starts_with("~")) {
            Some(path) => Err(format!("has `writable` {path:?}, which must begin with `/` or `~/`")),
            None => Ok(()),
        }
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        Self::parse(&text::read_file(path)?).map_err(|problem| {
            Error::new("invalid-config", format!("{} is not valid: {problem}.", path.display()))
                .hint("Correct the file, then check it with: okstra doctor")
        })
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let file: File = toml::from_str(text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })?;
        let mut tables: Vec<_> = file.workers.into_iter().collect();
        tables.sort_by_key(|(name, _)| name.span().start);

        let mut config = Self { convergence: file.convergence, ..Self::default() };
        for (typed, settings) in tables {
            let name = fold_name(typed.get_ref());
            settings.check(&name).map_err(|problem| format!("[workers.{}] {problem}", typed.get_ref()))?;
            if config.workers.iter().any(|(earlier, _)| *earlier == name) {
                return Err(format!("[workers.{name}] appears twice; names ignore case"));
            }
            config.workers.push((name, settings));
        }
        config.roster = file.roster.map(|typed| config.parse_roster(&typed)).transpose()?;
        Ok(config)
    }

    fn parse_roster(&self, typed: &[String]) -> Result<Vec<Spec>, String> {
        if !(1..=MAX_ANALYSERS).contains(&typed.len()) {
            return Err(format!("`roster` takes 1 to {MAX_ANALYSERS} workers, and has {}", typed.len()));
        }
        let specs: Result<_> = typed.iter().map(|typed| Spec::parse(typed, self)).collect();
        specs.map_err(|error| format!("`roster`: {}", error.message.trim_end_matches('.')))
    }

    pub fn settings(&self, name: &str) -> &Settings {
        static DEFAULTS: LazyLock<Settings> = LazyLock::new(Settings::default);
        self.workers.iter().find(|(known, _)| known == name).map_or(&DEFAULTS, |(_, settings)| settings)
    }

    pub fn command_workers(&self) -> impl Iterator<Item = &str> {
        self.workers.iter().filter(|(_, settings)| settings.command.is_some()).map(|(name, _)| name.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_without_a_command_tunes_an_agent() {
        let config = Config::parse("[workers.Claude]\nattempts = 3").unwrap();
        assert_eq!(config.settings("claude").attempts.get(), 3);
        assert_eq!(config.settings("codex").attempts.get(), 2);
        assert_eq!(config.command_workers().count(), 0);
    }

    #[test]
    fn command_workers_keep_the_order_of_the_file() {
        let config = Config::parse("[workers.z9]\ncommand = ['a']\n[workers.a]\ncommand = ['a']").unwrap();
        assert_eq!(config.command_workers().collect::<Vec<_>>(), ["z9", "a"]);
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, named) in [
            ("[workers.claude]\ntimeout = 3", "line 2: unknown field `timeout`"),
            ("rooster = []", "line 1: unknown field `rooster`"),
            ("[workers.claude]\nattempts = 0", "line 2: invalid value"),
            ("[workers.claude]\nsandbox = 'no'", "expected `auto` or `off`"),
            ("[workers.mine]\ncommand = 'a b'", "expected a sequence"),
            ("[workers.mine]", "[workers.mine] needs a `command`"),
            ("[workers.mine]\ncommand = []", "names no program"),
            ("[workers.'../a']\ncommand = ['a']", "needs a name of letters"),
            ("[workers.scout]\ncommand = ['a']", "built-in worker"),
            ("[workers.claude]\n[workers.CLAUDE]", "appears twice"),
            ("[workers.claude]\nwritable = ['cache']", "must begin with `/` or `~/`"),
            ("roster = []", "takes 1 to 5"),
            ("roster = ['nobody']", "`nobody`"),
        ] {
            let problem = Config::parse(text).unwrap_err();
            assert!(problem.contains(named), "{text}: {problem}");
        }
    }
}
