//! Finds the workers that the user names, and chooses some when the user names none.

use super::config::{Config, MAX_ANALYSERS};
use super::spec::{SCOUT, Spec};
use super::{Workers, agents};
use crate::base::error::{Error, Result};

const DEFAULT_ANALYSERS: usize = 3;

impl Workers {
    pub fn spec(&self, typed: &str) -> Result<Spec> {
        self.config.parse_spec(typed).map_err(|error| self.with_hint(error))
    }

    pub fn editor(&self, typed: &str) -> Result<Spec> {
        self.config.parse_editor(typed).map_err(|error| self.with_hint(error))
    }

    fn with_hint(&self, error: Error) -> Error {
        if error.hints.is_empty() {
            error.hint(format!("Name one of those, or add yours to {}.", self.places.config_file().display()))
        } else {
            error
        }
    }

    pub fn configured_editor(&self) -> Option<Spec> {
        self.config.editor.clone()
    }

    /// The agents that okstra knows, less those whose name the user has given to a command of their own.
    pub fn built_in_agents(&self) -> Vec<String> {
        let is_built_in = |name: &&str| self.config.settings(name).command.is_none();
        agents::NAMES.into_iter().filter(is_built_in).map(String::from).collect()
    }

    pub fn default_roster(&self) -> Vec<Spec> {
        default_roster(&self.config, |agent| self.places.installed(agent).is_some())
    }
}

fn default_roster(config: &Config, is_installed: impl Fn(&str) -> bool) -> Vec<Spec> {
    if let Some(roster) = &config.roster {
        return roster.clone();
    }
    let mut names: Vec<_> = config.command_workers().take(MAX_ANALYSERS).collect();
    if names.is_empty() {
        let installed: Vec<_> = agents::NAMES.into_iter().filter(|agent| is_installed(agent)).collect();
        names = installed.into_iter().cycle().take(DEFAULT_ANALYSERS).collect();
    }
    if names.is_empty() {
        names.push(SCOUT);
    }
    names.into_iter().map(|name| config.spec_of(name)).collect()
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
        assert_eq!(roster("", &agents::NAMES), "claude codex gemini");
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
        assert_eq!(roster(&six, &agents::NAMES), "w1 w2 w3 w4 w5");
        assert_eq!(roster(&format!("roster = ['W6', 'codex:o3']\n{six}"), &agents::NAMES), "w6 codex:o3");
    }
}
