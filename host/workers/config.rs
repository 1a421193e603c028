//! The user's `config.toml`. No file in a project is ever read as configuration.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::agents;
use super::settings::Settings;
use super::spec::{SCOUT, Spec};
use crate::base::error::{Error, Result};
use crate::base::text::{self, fold_name};
use crate::model::NO_EDITOR;

pub const MAX_ANALYSERS: usize = 5;

#[derive(Debug, Default)]
pub struct Config {
    pub roster: Option<Vec<Spec>>,
    pub editor: Option<Spec>,
    pub panes: bool,
    pub convergence: Convergence,
    pub checks: Checks,
    /// The order of the file is kept, because it decides the default roster.
    workers: Vec<(String, Settings)>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    roster: Option<Vec<String>>,
    editor: Option<String>,
    panes: bool,
    convergence: Convergence,
    checks: Checks,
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

/// How a project's own commands are run.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Checks {
    timeout_seconds: NonZeroU32,
    /// Beside the worktree, a temporary folder and the package caches.
    pub writable: Vec<PathBuf>,
    pub side_by_side: bool,
    /// A command, or the executor, is ended when less is left on a disk that it writes.
    pub keep_free_mib: u32,
}

impl Default for Checks {
    fn default() -> Self {
        Self {
            timeout_seconds: const { NonZeroU32::new(1800).unwrap() },
            writable: Vec::new(),
            side_by_side: false,
            keep_free_mib: 1024,
        }
    }
}

impl Checks {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.get().into())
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
            let is_misplaced = |key: &&str| error.message().starts_with(&format!("unknown field `{key}`"));
            let problem = match ["roster", "editor", "panes"].into_iter().find(is_misplaced) {
                Some(key) => format!("`{key}` must stand above the first [table]"),
                None => error.message().into(),
            };
            format!("line {}: {problem}", text::line_of_toml_error(text, &error))
        })?;
        let mut tables: Vec<_> = file.workers.into_iter().collect();
        tables.sort_by_key(|(name, _)| name.span().start);

        let mut config =
            Self { panes: file.panes, convergence: file.convergence, checks: file.checks, ..Self::default() };
        check_writable(&config.checks.writable).map_err(|problem| format!("[checks] {problem}"))?;
        for (typed, settings) in tables {
            let name = fold_name(typed.get_ref());
            check_settings(&settings, &name)
                .map_err(|problem| format!("[workers.{}] {problem}", typed.get_ref()))?;
            if config.workers.iter().any(|(earlier, _)| *earlier == name) {
                return Err(format!("[workers.{name}] appears twice; names ignore case"));
            }
            config.workers.push((name, settings));
        }
        config.roster = file.roster.map(|typed| config.parse_roster(&typed)).transpose()?;
        let editor = file.editor.map(|typed| config.parse_editor(&typed)).transpose();
        config.editor =
            editor.map_err(|error| format!("`editor`: {}", error.message.trim_end_matches('.')))?;
        Ok(config)
    }

    fn parse_roster(&self, typed: &[String]) -> Result<Vec<Spec>, String> {
        if !(1..=MAX_ANALYSERS).contains(&typed.len()) {
            return Err(format!("`roster` takes 1 to {MAX_ANALYSERS} workers, and has {}", typed.len()));
        }
        let specs: Result<_> = typed.iter().map(|typed| self.parse_spec(typed)).collect();
        specs.map_err(|error| format!("`roster`: {}", error.message.trim_end_matches('.')))
    }

    pub fn parse_editor(&self, typed: &str) -> Result<Spec> {
        if fold_name(typed.trim()) == NO_EDITOR {
            return Ok(Spec { name: NO_EDITOR.into(), model: None });
        }
        self.parse_spec(typed)
    }

    pub fn parse_spec(&self, typed: &str) -> Result<Spec> {
        // Only the first colon separates: a model may be `qwen3:8b`.
        let (name, model) = typed.split_once(':').map_or((typed, None), |(name, model)| (name, Some(model)));
        let known = self.known_names();
        let mut spec = self.spec_of(&fold_name(name));
        if !known.contains(&spec.name.as_str()) {
            let message = format!("There is no worker `{name}`. The workers are {}.", known.join(", "));
            return Err(Error::new("unknown-worker", message));
        }
        match model {
            None => {}
            Some(_) if spec.name == SCOUT => {
                return Err(
                    Error::new("invalid-worker", "`scout` uses no model.").hint("Name it as `scout`.")
                );
            }
            Some(model) if model.is_empty() || model.contains(char::is_control) => {
                return Err(Error::new(
                    "invalid-worker",
                    format!("{typed:?} names no model after its colon."),
                )
                .hint(format!("Write `{name}` or `{name}:MODEL`.")));
            }
            Some(model) => spec.model = Some(model.into()),
        }
        Ok(spec)
    }

    /// Pairs the name with the model that the configuration gives it.
    pub fn spec_of(&self, name: &str) -> Spec {
        Spec { name: name.into(), model: self.settings(name).model.clone() }
    }

    pub fn known_names(&self) -> Vec<&str> {
        let own = self.own_workers().filter(|name| agents::named(name).is_none());
        agents::ALL.into_iter().map(|agent| agent.name).chain([SCOUT]).chain(own).collect()
    }

    pub fn settings(&self, name: &str) -> &Settings {
        static DEFAULTS: LazyLock<Settings> = LazyLock::new(Settings::default);
        self.workers.iter().find(|(known, _)| known == name).map_or(&DEFAULTS, |(_, settings)| settings)
    }

    /// The workers that have a `command` or an `acp` of the user's own.
    pub fn own_workers(&self) -> impl Iterator<Item = &str> {
        let own = self.workers.iter().filter(|(_, settings)| settings.own_program().is_some());
        own.map(|(name, _)| name.as_str())
    }
}

fn check_settings(settings: &Settings, name: &str) -> Result<(), String> {
    let fits_an_id = |character: char| character.is_alphanumeric() || "-_.".contains(character);
    if !name.starts_with(char::is_alphanumeric) || !name.chars().all(fits_an_id) {
        return Err("needs a name of letters, digits, `-`, `_` and `.`".into());
    }
    if name == SCOUT {
        return Err("takes the name of the built-in worker, which has no settings".into());
    }
    if settings.command.is_some() && settings.acp.is_some() {
        return Err("has both `command` and `acp`; keep one".into());
    }
    match settings.own_program() {
        None if agents::named(name).is_none() => {
            return Err("needs a `command`, or `acp` for an agent of the Agent Client Protocol".into());
        }
        Some((key, words)) if words.first().is_none_or(String::is_empty) => {
            return Err(format!("names no program in `{key}`"));
        }
        _ => {}
    }
    check_writable(&settings.writable)
}

fn check_writable(writable: &[PathBuf]) -> Result<(), String> {
    match writable.iter().find(|path| !path.is_absolute() && !path.starts_with("~")) {
        Some(path) => Err(format!("has `writable` {path:?}, which must begin with `/` or `~/`")),
        None => Ok(()),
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
        assert_eq!(config.own_workers().count(), 0);
    }

    #[test]
    fn command_workers_keep_the_order_of_the_file() {
        let config = Config::parse("[workers.z9]\ncommand = ['a']\n[workers.a]\ncommand = ['a']").unwrap();
        assert_eq!(config.own_workers().collect::<Vec<_>>(), ["z9", "a"]);
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, named) in [
            ("[workers.claude]\ntimeout = 3", "line 2: unknown field `timeout`"),
            ("[workers.claude]\npanes = true", "line 2: `panes` must stand above the first [table]"),
            ("rooster = []", "line 1: unknown field `rooster`"),
            ("[workers.claude]\nattempts = 0", "line 2: invalid value"),
            ("[workers.claude]\nsandbox = 'no'", "expected `auto` or `off`"),
            ("[workers.mine]\ncommand = 'a b'", "expected a sequence"),
            ("[workers.mine]", "[workers.mine] needs a `command`"),
            ("[workers.mine]\ncommand = []", "names no program"),
            ("[workers.mine]\nacp = ['']", "names no program in `acp`"),
            ("[workers.mine]\nacp = ['a']\ncommand = ['a']", "has both `command` and `acp`"),
            ("[workers.'../a']\ncommand = ['a']", "needs a name of letters"),
            ("[workers.scout]\ncommand = ['a']", "built-in worker"),
            ("[workers.claude]\n[workers.CLAUDE]", "appears twice"),
            ("[workers.claude]\nwritable = ['cache']", "must begin with `/` or `~/`"),
            ("[checks]\nwritable = ['cache']", "[checks] has `writable`"),
            ("[checks]\ntimeout-seconds = 0", "line 2: invalid value"),
            ("[checks]\nside-by-side = 'yes'", "expected a boolean"),
            ("[checks]\nkeep-free-mib = -1", "line 2: invalid value"),
            ("[workers.claude]\nimplement-timeout-seconds = 0", "line 2: invalid value"),
            ("roster = []", "takes 1 to 5"),
            ("editor = 'nobody'", "`editor`: There is no worker `nobody`"),
            ("roster = ['nobody']", "`nobody`"),
        ] {
            let problem = Config::parse(text).unwrap_err();
            assert!(problem.contains(named), "{text}: {problem}");
        }
    }

    #[test]
    fn a_name_ignores_case_and_a_model_is_kept_as_typed() {
        let spec = Config::default().parse_spec("Codex:Qwen3:8b").unwrap();
        assert_eq!(spec, Spec { name: "codex".into(), model: Some("Qwen3:8b".into()) });
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let config = Config::parse("workers.mine.command = ['a']").unwrap();
        let message = config.parse_spec("cloud").unwrap_err().message;
        assert_eq!(
            message,
            "There is no worker `cloud`. The workers are claude, codex, gemini, antigravity, grok, kimi, copilot, \
             opencode, scout, mine."
        );
    }

    #[test]
    fn a_model_must_be_there_and_of_use() {
        for typed in ["claude:", "scout:large"] {
            assert_eq!(Config::default().parse_spec(typed).unwrap_err().code, "invalid-worker");
        }
    }
}
