//! Which workers there are, and which of them take part when the user names none.

use std::fmt;

use super::config::Config;
use super::{Workers, agents};
use crate::base::error::{Error, Result};
use crate::base::text::fold_name;

pub const SCOUT: &str = "scout";
const AGENTS: [&str; 3] = [agents::ALL[0].name, agents::ALL[1].name, agents::ALL[2].name];
pub const MAX_ANALYSERS: usize = 5;
const DEFAULT_ANALYSERS: usize = 3;

/// `NAME[:MODEL]`
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spec {
    pub name: String,
    pub model: Option<String>,
}

impl Spec {
    pub(super) fn parse(typed: &str, config: &Config) -> Result<Self> {
        // Only the first colon separates: a model may be `qwen3:8b`.
        let (name, model) = typed.split_once(':').map_or((typed, None), |(name, model)| (name, Some(model)));
        let known = known_names(config);
        let mut spec = Self::named(&fold_name(name), config);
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

    pub(super) fn named(name: &str, config: &Config) -> Self {
        Self { name: name.into(), model: config.settings(name).model.clone() }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.model {
            Some(model) => formatter.pad(&format!("{}:{model}", self.name)),
            None => formatter.pad(&self.name),
        }
    }
}

impl Workers {
    pub fn spec(&self, typed: &str) -> Result<Spec> {
        let config_file = self.places.config_file();
        Spec::parse(typed, &self.config).map_err(|error| match error.hints.is_empty() {
            true => error.hint(format!("Name one of those, or add yours to {}.", config_file.display())),
            false => error,
        })
    }

    pub fn default_roster(&self) -> Vec<Spec> {
        default_roster(&self.config, |agent| self.places.installed(agent).is_some())
    }
}

pub fn known_names(config: &Config) -> Vec<&str> {
    let own = config.command_workers().filter(|name| !AGENTS.contains(name));
    AGENTS.into_iter().chain([SCOUT]).chain(own).collect()
}

fn default_roster(config: &Config, is_installed: impl Fn(&str) -> bool) -> Vec<Spec> {
    if let Some(roster) = &config.roster {
        return roster.clone();
    }
    let mut names: Vec<_> = config.command_workers().take(MAX_ANALYSERS).collect();
    if names.is_empty() {
        let installed: Vec<_> = AGENTS.into_iter().filter(|agent| is_installed(agent)).collect();
        names = installed.into_iter().cycle().take(DEFAULT_ANALYSERS).collect();
    }
    if names.is_empty() {
        names.push(SCOUT);
    }
    names.into_iter().map(|name| Spec::named(name, config)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roster(config: &str, installed: &[&str]) -> String {
        let specs = default_roster(&Config::parse(config).unwrap(), |agent| installed.contains(&agent));
        specs.iter().map(Spec::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn three_analysers_spread_over_the_installed_agents() {
        assert_eq!(roster("", &AGENTS), "claude codex gemini");
        assert_eq!(roster("", &["gemini", "codex"]), "codex gemini codex");
        assert_eq!(
            roster("workers.claude.model = 'opus'", &["claude"]),
            "claude:opus claude:opus claude:opus"
        );
        assert_eq!(roster("", &[]), "scout");
    }

    #[test]
    fn the_configuration_comes_before_what_is_installed() {
        let six: String = (1..=6).map(|number| format!("workers.w{number}.command = ['a']\n")).collect();
        assert_eq!(roster(&six, &AGENTS), "w1 w2 w3 w4 w5");
        assert_eq!(roster(&format!("roster = ['W6', 'codex:o3']\n{six}"), &AGENTS), "w6 codex:o3");
    }

    #[test]
    fn a_name_ignores_case_and_a_model_is_kept_as_typed() {
        let spec = Spec::parse("Codex:Qwen3:8b", &Config::default()).unwrap();
        assert_eq!(spec, Spec { name: "codex".into(), model: Some("Qwen3:8b".into()) });
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let config = Config::parse("workers.mine.command = ['a']").unwrap();
        let message = Spec::parse("cloud", &config).unwrap_err().message;
        assert_eq!(
            message,
            "There is no worker `cloud`. The workers are claude, codex, gemini, scout, mine."
        );
    }

    #[test]
    fn a_model_must_be_there_and_of_use() {
        for typed in ["claude:", "scout:large"] {
            assert_eq!(Spec::parse(typed, &Config::default()).unwrap_err().code, "invalid-worker");
        }
    }
}
