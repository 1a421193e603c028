//! Finds the workers that the user names, and chooses some when the user names none.

use super::Workers;
use super::agents::{self, Agent};
use super::config::{Config, MAX_ANALYSERS};
use super::spec::{SCOUT, Spec};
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

    /// The workers that are sure to have a model behind them, and so can take any duty.
    pub fn agents(&self) -> Vec<String> {
        let is_agent = |name: &&str| *name != SCOUT && self.config.settings(name).command.is_none();
        self.config.known_names().into_iter().filter(is_agent).map(String::from).collect()
    }

    pub fn default_roster(&self) -> Vec<Spec> {
        default_roster(&self.config, |agent| self.is_in_use(agent))
    }

    /// Other programs are called `copilot` or `grok` too, and OpenCode without a login sends the project to a free
    /// service. So being on `PATH` is not enough for the agents of the protocol.
    fn is_in_use(&self, agent: &Agent) -> bool {
        let sees_login = || self.without_a_job(agent.name, |context| Ok((agent.sees_login)(context)));
        self.places.installed(agent.program).is_some() && (!agent.speaks_acp() || sees_login() == Ok(true))
    }
}

fn default_roster(config: &Config, is_in_use: impl Fn(&Agent) -> bool) -> Vec<Spec> {
    if let Some(roster) = &config.roster {
        return roster.clone();
    }
    let mut names: Vec<_> = config.own_workers().take(MAX_ANALYSERS).collect();
    if names.is_empty() {
        let in_use = agents::ALL.into_iter().filter(|agent| is_in_use(agent)).collect();
        names = different_providers_first(in_use).into_iter().cycle().take(DEFAULT_ANALYSERS).collect();
    }
    if names.is_empty() {
        names.push(SCOUT);
    }
    names.into_iter().map(|name| config.spec_of(name)).collect()
}

/// Models of one provider share their blind spots. Each tried agent that runs its maker's models adds a provider, and
/// one that fronts any provider may not.
fn different_providers_first(mut agents: Vec<&Agent>) -> Vec<&'static str> {
    // An adapter that has never met its agent must not break a roster that works.
    if agents.iter().any(|agent| agent.is_tried()) {
        agents.retain(|agent| agent.is_tried());
    }
    agents.sort_by_key(|agent| agent.fronts_any_provider);
    agents.iter().map(|agent| agent.name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn roster(config: &str, installed: &[&str]) -> String {
        let specs = default_roster(&Config::parse(config).unwrap(), |agent| installed.contains(&agent.name));
        specs.iter().map(Spec::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn three_analysers_spread_over_the_installed_agents() {
        assert_eq!(roster("", &agents::ALL.map(|agent| agent.name)), "claude codex gemini");
        assert_eq!(roster("", &["gemini", "codex"]), "codex gemini codex");
        assert_eq!(
            roster("workers.claude.model = 'opus'", &["claude"]),
            "claude:opus claude:opus claude:opus"
        );
        assert_eq!(roster("", &[]), "scout");
    }

    #[test]
    fn different_providers_come_first() {
        assert_eq!(roster("", &["opencode", "gemini", "kimi", "grok"]), "gemini grok kimi");
        assert_eq!(roster("", &["opencode", "copilot", "kimi"]), "kimi copilot opencode");
        assert_eq!(roster("", &["opencode", "claude"]), "claude opencode claude");
    }

    #[test]
    fn an_untried_agent_is_taken_only_where_there_is_no_other() {
        assert_eq!(roster("", &["antigravity", "claude"]), "claude claude claude");
        assert_eq!(roster("", &["antigravity"]), "antigravity antigravity antigravity");
    }

    #[test]
    fn a_worker_of_the_users_own_keeps_a_known_name() {
        assert_eq!(roster("workers.opencode.command = ['a']", &["claude", "opencode"]), "opencode");
    }

    #[test]
    fn the_configuration_comes_before_what_is_installed() {
        let six: String = (1..=6).map(|number| format!("workers.w{number}.command = ['a']\n")).collect();
        assert_eq!(roster(&six, &agents::ALL.map(|agent| agent.name)), "w1 w2 w3 w4 w5");
        assert_eq!(
            roster(&format!("roster = ['W6', 'codex:o3']\n{six}"), &agents::ALL.map(|agent| agent.name)),
            "w6 codex:o3"
        );
    }
}
