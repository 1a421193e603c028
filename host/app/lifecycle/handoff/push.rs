//! `git push` of one commit to one branch: never forced, and with the hooks of the base.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::FOLDER;
use super::remote::Remote;
use crate::app::lifecycle::Lifecycle;
use crate::app::worktree::aftermath::{Mark, Patience};
use crate::app::worktree::attended::{self, Ended};
use crate::app::worktree::git::Git;
use crate::app::worktree::hooks::Hooks;
use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::text::{join, shell_word, short_commit, without_colours};
use crate::model::lifecycle::HandoffOrder;
use crate::workers::secrets::Masker;

const SHOWN_LINES: usize = 15;

/// Where git runs, and so where a hook finds the project's files.
struct Site {
    folder: PathBuf,
    git: Git,
}

impl Lifecycle<'_> {
    /// Returns what the remote has said. A forge often says where to open a pull request.
    pub(super) fn push(
        &self,
        order: &HandoffOrder,
        remote: &Remote,
        deadline: Duration,
        cancelled: &AtomicBool,
    ) -> Result<Vec<String>> {
        let (repository, site) = (self.repository()?, self.site_for(&order.commit)?);
        let hooks = Hooks::of(repository, &order.base_commit, &self.home, self.warn)?;
        if hooks.has("pre-push") && site.git.object("HEAD").as_ref() != Some(&order.commit) {
            (self.warn)(&format!(
                "No worktree holds {}, so the pre-push hook runs in {}, where it sees other files.",
                short_commit(&order.commit),
                site.folder.display()
            ));
        }
        let mut command = site.git.as_the_user(&hooks.folder);
        if remote.is_a_relative_path() {
            let from_the_checkout = repository.top.join(&remote.url);
            command.arg("-c").arg(format!("url.{}.insteadOf={}", from_the_checkout.display(), remote.url));
        }
        // The commit is named by its id, so that nothing which moves the branch meanwhile can change what is sent.
        command.args(["push", "--porcelain", "--no-follow-tags", "--", &remote.name]);
        command.arg(format!("{}:refs/heads/{}", order.commit, order.branch));
        if !std::io::stdin().is_terminal() {
            forbid_prompts(&mut command);
        }
        let (worktrees, key) = (self.worktrees()?, &self.task.key);
        let mark = self.file.beside("pushes").join(key.group.as_str()).join(key.task.as_str());
        let tracking =
            || Ok(vec![worktrees.lock_of(&format!("refs/remotes/{}/{}", remote.name, order.branch))?]);
        worktrees.recover_from(&mark, &Patience { deadline: &|| Ok(deadline), cancelled }, tracking)?;
        let _mark = Mark::on(&mut command, &mark)?;
        let ended = attended::run(&mut command, &|| deadline, cancelled)?;
        let output = without_colours(&ended.output).replace('\r', "\n");
        if !ended.succeeded {
            let output = Masker::for_logs(&disk::home()?).mask_if_possible(&output);
            return Err(self.refusal(order, remote, &site, &Ended { output, ..ended })?);
        }
        let has_words =
            |line: &&str| line.strip_prefix("remote:").is_some_and(|words| !words.trim().is_empty());
        Ok(output.lines().filter(has_words).take(SHOWN_LINES).map(|line| line.trim_end().into()).collect())
    }

    /// The first that holds the commit, or else the first of all: the task's worktree, its stages', the user's checkout.
    fn site_for(&self, commit: &str) -> Result<Site> {
        let (repository, known) = (self.repository()?, self.file.read()?);
        let mut usable: Vec<_> = known
            .worktrees_of(&self.task.key)
            .filter(|it| it.is_usable() && !it.purpose.is_disposable())
            .collect();
        usable.sort_by_key(|&it| it.purpose.name());
        let mut sites: Vec<_> = usable
            .into_iter()
            .filter_map(|it| {
                Some(Site {
                    git: Git::of_worktree(&it.folder, it.git_folder.as_ref()?),
                    folder: it.folder.clone(),
                })
            })
            .collect();
        sites.push(Site { folder: repository.top.clone(), git: repository.git.clone() });
        let holder = sites.iter().position(|site| site.git.object("HEAD").as_deref() == Some(commit));
        Ok(sites.swap_remove(holder.unwrap_or(0)))
    }

    fn refusal(&self, order: &HandoffOrder, remote: &Remote, site: &Site, ended: &Ended) -> Result<Error> {
        let log = format!("{FOLDER}/push.log");
        self.task.files()?.replace(&log, ended.output.as_bytes(), false)?;
        let lines: Vec<_> = ended
            .output
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.starts_with("hint:"))
            .collect();
        let last = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
        let mut error = Error::new(
            "push-refused",
            format!(
                "The push to {remote} has failed ({}). The verified commit is still on {}.{}",
                ended.ending,
                order.branch,
                join(last.iter().map(|line| format!("\n  | {}", line.trim_end())), "")
            ),
        );
        if last.len() < lines.len() {
            error = error.hint(format!("Its whole output: {}", self.task.key.path(&log)));
        }
        if ended.was_stopped {
            error = error.hint(
                "git may have waited for a password, or for a hook. `timeout-seconds` under [checks] in config.toml sets \
                 how long it may.",
            );
        }
        // With `--porcelain`, git does not translate this.
        if lines.iter().any(|line| line.starts_with("!\t") && line.contains("\t[rejected]")) {
            error = error.hint(
                "The remote's branch has commits that the verified one lacks, and okstra never forces.",
            );
            if order.stages.is_empty() && site.git.current_branch().as_ref() == Some(&order.branch) {
                error = error.hint(format!(
                    "To take them in and verify again: git -C {} pull --no-rebase {} {} && {}",
                    shell_word(&site.folder.to_string_lossy()),
                    shell_word(&remote.name),
                    shell_word(&order.branch),
                    self.task.key.lifecycle_command("run", "")
                ));
            }
        }
        Ok(error)
    }
}

/// git and ssh ask on the controlling terminal, where another program may be drawing and nobody would see the question.
/// A helper that the user has named, such as one that opens a window, may still ask.
fn forbid_prompts(command: &mut Command) {
    command.env("GIT_TERMINAL_PROMPT", "0").env("SSH_ASKPASS_REQUIRE", "force");
    if std::env::var_os("SSH_ASKPASS").is_none() {
        command.env("SSH_ASKPASS", "false");
    }
}
