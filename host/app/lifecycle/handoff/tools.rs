//! Runs gh and ssh in the user's checkout, with no prompt and within a deadline, and reads what they are set to.

use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::address::Address;
use super::remote;
use crate::app::worktree::attended::{self, Ended};
use crate::app::worktree::repository::Repository;
use crate::base::error::Result;

const GITHUB: &str = "github.com";
/// With any of these, gh would print more than its answer.
const DECORATING: [&str; 4] = ["GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG"];

pub struct Tools<'a> {
    pub repository: &'a Repository,
    pub deadline: Duration,
    pub cancelled: &'a AtomicBool,
}

impl Tools<'_> {
    pub fn gh(&self, arguments: &[&str]) -> Command {
        let mut gh = Command::new("gh");
        gh.args(arguments)
            .stdin(Stdio::null())
            .envs(["GH_PROMPT_DISABLED", "GH_NO_UPDATE_NOTIFIER"].map(|name| (name, "1")));
        for name in DECORATING {
            gh.env_remove(name);
        }
        gh
    }

    pub fn run(&self, command: &mut Command) -> Result<Ended> {
        attended::run(command.current_dir(&self.repository.top), &|| self.deadline, self.cancelled)
    }

    fn answer(&self, command: &mut Command) -> Option<String> {
        self.run(command).ok().filter(|ended| ended.succeeded).map(|ended| ended.output)
    }

    /// gh would send an enterprise's token to any host that it is pointed at, so it gets only those that it knows.
    fn knows(&self, host: &str) -> bool {
        let has_a_login = || {
            let user = self.answer(&mut self.gh(&["config", "get", "user", &format!("--host={host}")]));
            user.is_some_and(|user| !user.trim().is_empty())
        };
        host == GITHUB
            || std::env::var("GH_HOST").is_ok_and(|named| named.eq_ignore_ascii_case(host))
            || has_a_login()
    }

    /// People with two accounts reach GitHub through an alias in their ssh settings.
    pub fn on_a_known_host(&self, address: Address) -> Option<Address> {
        address.owner()?;
        let behind_the_alias = || {
            let settings =
                self.answer(Command::new("ssh").args(["-G", &address.host]).stdin(Stdio::null()))?;
            settings.lines().find_map(|line| line.strip_prefix("hostname ")).map(str::to_lowercase)
        };
        let known = |host: String| {
            let host = if ["ssh.github.com", "www.github.com"].contains(&host.as_str()) {
                GITHUB.into()
            } else {
                host
            };
            self.knows(&host).then_some(host)
        };
        let host =
            known(address.host.clone()).or_else(|| known(address.is_over_ssh.then(behind_the_alias)??))?;
        Some(Address { host, ..address })
    }

    /// The one that `gh repo set-default` or `gh repo fork` has chosen. Without one gh would guess at a remote called
    /// `upstream`, and open a pull request in a repository that the user has not named.
    pub fn default_repository(&self) -> Option<Address> {
        let git = &self.repository.git;
        remote::names(self.repository).iter().find_map(|name| {
            let chosen = git.text(&[&"config", &"--get", &format!("remote.{name}.gh-resolved")]).ok()?;
            let address = Address::parse(&git.text(&[&"remote", &"get-url", &"--", name]).ok()?)?;
            self.on_a_known_host(if chosen == "base" { address } else { Address { path: chosen, ..address } })
        })
    }
}
