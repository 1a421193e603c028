//! Pull requests, through the user's own `gh`.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::Deserialize;

use super::address::Address;
use super::remote::Remote;
use super::tools::Tools;
use crate::app::worktree::attended::Ended;
use crate::app::worktree::repository::Repository;
use crate::base::error::{Error, Result};
use crate::base::text::{join, shell_word};
use crate::model::lifecycle::HandoffOrder;

/// gh makes a few small requests, and runs no hook.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const SHOWN_LINES: usize = 10;

pub struct Forge<'a> {
    tools: Tools<'a>,
    /// The repository that the pull request is opened in.
    pub target: Address,
    /// The one that has the branch, which is the same or a fork of it.
    source: Address,
}

pub struct Opened {
    pub url: String,
    pub warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PullRequest {
    url: String,
    state: String,
    body: String,
    base_ref_name: String,
    head_ref_oid: String,
    /// None where the fork has been deleted.
    head_repository_owner: Option<Owner>,
}

const FIELDS: &str = "url,state,body,baseRefName,headRefOid,headRepositoryOwner";

#[derive(Deserialize)]
struct Owner {
    #[serde(default)]
    login: String,
}

impl<'a> Forge<'a> {
    /// The error is a sentence that says why gh cannot open a pull request for this remote. No server is asked.
    pub fn of(
        repository: &'a Repository,
        remote: &Remote,
        deadline: Duration,
        cancelled: &'a AtomicBool,
    ) -> Result<Self, String> {
        let not_on_github =
            || format!("The remote {remote} is neither on GitHub nor on a host that gh is logged in to.");
        let address = Address::parse(&remote.url).ok_or_else(not_on_github)?;
        which::which("gh").map_err(|_| "gh, GitHub's command line, is not installed.")?;
        let tools = Tools { repository, deadline: deadline.min(LONGEST_WAIT), cancelled };
        let source = tools.on_a_known_host(address).ok_or_else(not_on_github)?;
        let target =
            tools.default_repository().filter(|it| it.host == source.host).unwrap_or_else(|| source.clone());
        Ok(Self { tools, target, source })
    }

    /// Opens a pull request for the pushed branch, unless it has one.
    pub fn open_once(&self, order: &HandoffOrder, body_file: &Path) -> Result<Opened> {
        if let Some(existing) = self.find(order)? {
            return Ok(existing.in_place_of(order, body_file));
        }
        match self.create(order) {
            Ok(url) => Ok(Opened { url, warnings: Vec::new() }),
            Err(error) if error.code == "interrupted" => Err(error),
            // The forge may have opened it although its answer was lost, or for the gh of a command that was killed.
            Err(error) => {
                self.find(order).ok().flatten().map(|it| it.in_place_of(order, body_file)).ok_or(error)
            }
        }
    }

    /// An open one follows its branch. One that has ended counts only for its own commit, since later work needs another.
    fn find(&self, order: &HandoffOrder) -> Result<Option<PullRequest>> {
        let mut list = self.tools.gh(&["pr", "list", "--state=all", "--limit=100", "--json", FIELDS]);
        list.args([format!("--repo={}", self.target), format!("--head={}", order.branch)]);
        let ended = self.succeed(&mut list)?;
        let listed =
            ended.output.lines().find_map(|line| serde_json::from_str::<Vec<PullRequest>>(line).ok());
        let mut listed =
            listed.ok_or_else(|| self.failure("gh has printed no list of pull requests", &ended))?;
        // Anybody's fork may have a branch of the same name.
        let is_ours =
            |owner: &Owner| self.source.owner().is_some_and(|ours| ours.eq_ignore_ascii_case(&owner.login));
        listed.retain(|it| it.head_repository_owner.as_ref().is_some_and(is_ours));
        listed.sort_by_key(|it| !it.is_open());
        Ok(listed.into_iter().find(|it| it.is_open() || it.head_ref_oid == order.commit))
    }

    /// Each value is joined to its flag, so that none can pass for another flag. With `--head`, gh pushes nothing.
    fn create(&self, order: &HandoffOrder) -> Result<String> {
        let fork = self.source.owner().filter(|owner| Some(*owner) != self.target.owner());
        let head = fork.map_or(order.branch.clone(), |owner| format!("{owner}:{}", order.branch));
        let store_body = || {
            let mut file = tempfile::tempfile()?;
            file.write_all(order.body.as_bytes())?;
            file.rewind().map(|()| file)
        };
        let mut create = self.tools.gh(&["pr", "create", "--body-file=-"]);
        create.args([
            format!("--repo={}", self.target),
            format!("--head={head}"),
            format!("--title={}", order.title),
        ]);
        create.args(order.base.iter().map(|base| format!("--base={base}")));
        create.stdin(store_body().map_err(Error::io("write to", &std::env::temp_dir()))?);
        let ended = self.succeed(&mut create)?;
        let url =
            ended.output.lines().rfind(|line| line.starts_with("https://") || line.starts_with("http://"));
        url.map(String::from).ok_or_else(|| self.failure("gh has printed no address", &ended))
    }

    fn succeed(&self, gh: &mut Command) -> Result<Ended> {
        let ended = self.tools.run(gh)?;
        if ended.succeeded {
            Ok(ended)
        } else {
            Err(self.failure(&format!("gh has failed ({})", ended.ending), &ended))
        }
    }

    fn failure(&self, cause: &str, ended: &Ended) -> Error {
        let said = ended.output.lines().filter(|line| !line.trim().is_empty()).take(SHOWN_LINES);
        let said = join(said.map(|line| format!("\n  | {line}")), "");
        Error::new(
            "pr-failed",
            format!("The branch is pushed, but for its pull request in {}, {cause}.{said}", self.target),
        )
    }
}

impl PullRequest {
    fn is_open(&self) -> bool {
        self.state == "OPEN"
    }

    /// People may have edited it on the forge, so it is left as it is.
    fn in_place_of(self, order: &HandoffOrder, body_file: &Path) -> Opened {
        let (url, mut warnings) = (&self.url, Vec::new());
        if !self.is_open() {
            warnings.push(format!(
                "This commit has had its pull request, which is {}: {url}",
                self.state.to_lowercase()
            ));
        } else if self.body.replace("\r\n", "\n").trim() != order.body.trim() {
            warnings.push(format!(
                "The branch's open pull request keeps its body. To replace that: gh pr edit {} --body-file {}",
                shell_word(url),
                shell_word(&body_file.to_string_lossy())
            ));
        }
        if let Some(base) = order.base.as_ref().filter(|base| self.is_open() && **base != self.base_ref_name)
        {
            warnings.push(format!(
                "The branch's open pull request goes into {}, and not {base}.",
                self.base_ref_name
            ));
        }
        Opened { url: self.url, warnings }
    }
}
