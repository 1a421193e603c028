//! Sends the commit that final verification has accepted. Every step can be repeated, so a resend finishes what a kill
//! or a refusal has left undone.

mod address;
mod branches;
mod forge;
mod push;
mod remote;
mod tools;

use std::fs::File;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use sha2::{Digest, Sha256};

use self::forge::Forge;
use self::remote::Remote;
use super::Lifecycle;
use crate::app::dispatch::attempts::refuse_if_cancelled;
use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::text::{count, join, shell_word, short_commit};
use crate::model::lifecycle::{Decided, Handoff, HandoffAction, HandoffOrder, HandoffRequest};

const FOLDER: &str = "lifecycle/handoff";
const LOCK_FILE: &str = "lifecycle/locks/handoff";

impl Lifecycle<'_> {
    /// Exactly what [`Self::hand_off`] would send. It sends nothing and records nothing.
    pub fn prepare_handoff(&self, request: &HandoffRequest) -> Result<HandoffOrder> {
        let repository = self.repository()?;
        let named_base =
            request.base.as_deref().map(|typed| branches::named_base(repository, typed)).transpose()?;
        let request = HandoffRequest { base: named_base.clone(), ..request.clone() };
        let mut order = self.task.prepare_handoff(&request, &self.machine()?)?;
        order.base = named_base.or_else(|| branches::branch_behind(repository, order.base.as_deref()?));
        if !order.stages.is_empty() {
            order.branch = branches::of_group(repository, &order)?;
            order.earlier.take_if(|earlier| earlier.branch != order.branch);
        }
        Ok(order)
    }

    /// Sentences that say what the order sends and where to, for the user to see before they agree.
    pub fn handoff_destination(&self, order: &HandoffOrder) -> Result<Vec<String>> {
        let (repository, commit, branch) = (self.repository()?, short_commit(&order.commit), &order.branch);
        if order.action == HandoffAction::Keep {
            return Ok(vec![format!("{commit} stays on {branch}. Nothing leaves this machine.")]);
        }
        let remote = Remote::for_pushing(repository)?;
        let mut sentences = vec![format!("The push sends {commit} to the branch {branch} of {remote}.")];
        let unpublished = branches::commits_on_no_remote(repository, &order.base_commit)?;
        if unpublished > 0 {
            let commits = count(unpublished, "commit");
            sentences.push(format!("It also sends {commits} of the base that no remote is known to have."));
        }
        if order.action == HandoffAction::Pr {
            let base = order.base.as_deref().unwrap_or("the default branch");
            sentences.push(
                match Forge::of(repository, &remote, self.check_timeout()?, &AtomicBool::new(false)) {
                    Ok(forge) => format!("The pull request goes into {base} of {}.", forge.target),
                    Err(lack) => {
                        format!("{lack} So no pull request is opened, and its body is left in a file.")
                    }
                },
            );
        }
        Ok(sentences)
    }

    /// For a pull request, `status.handoff` then has its `url`. Else it has `body_path`, and a warning says why none
    /// could be opened.
    pub fn hand_off(&self, order: &HandoffOrder, cancelled: &AtomicBool) -> Result<Decided> {
        let _turn = self.wait_for_handoff_turn(cancelled)?;
        // The user may have edited the body, which no refusal is to lose.
        let body_path = (order.action == HandoffAction::Pr).then(|| self.keep_body(order)).transpose()?;
        let earlier = self.confirm_unchanged(order)?.earlier.filter(|earlier| earlier.commit == order.commit);
        // The branch may have been merged and deleted since, and another push would bring it back.
        if let Some(opened) = earlier.filter(|it| it.url.is_some() && order.action == HandoffAction::Pr) {
            return self.record(opened, Vec::new());
        }
        if !order.stages.is_empty() {
            branches::make_for_group(self.repository()?, order)?;
        }
        if order.action == HandoffAction::Keep {
            return self.record(outcome(order), Vec::new());
        }
        let resend = self.resend(order, body_path.as_deref());
        self.send(order, body_path, cancelled).map_err(|error| error.hint(resend))
    }

    fn send(
        &self,
        order: &HandoffOrder,
        body_path: Option<String>,
        cancelled: &AtomicBool,
    ) -> Result<Decided> {
        let (repository, deadline) = (self.repository()?, self.check_timeout()?);
        let remote = Remote::for_pushing(repository)?;
        let remote_said = self.push(order, &remote, deadline, cancelled)?;
        // The commit has left the machine, whatever becomes of the pull request.
        let pushed = self.record(Handoff { action: HandoffAction::Push, ..outcome(order) }, Vec::new())?;
        let Some(body_path) = body_path else { return Ok(pushed) };
        let mut decided = match Forge::of(repository, &remote, deadline, cancelled) {
            Ok(forge) => {
                let opened = forge.open_once(order, &self.task.project.root.join(body_path))?;
                self.record(Handoff { url: Some(opened.url), ..outcome(order) }, opened.warnings)?
            }
            Err(lack) => {
                let warning = format!(
                    "{lack} So the branch is pushed, and no pull request is opened. Its body is in {body_path}, and its \
                     title is: {}",
                    order.title
                );
                let warning = join([warning].into_iter().chain(remote_said), "\n");
                self.record(Handoff { body_path: Some(body_path), ..outcome(order) }, vec![warning])?
            }
        };
        decided.created |= pushed.created;
        Ok(decided)
    }

    /// Stores the pull request's body, and returns its path. Each text has a file of its own, which is never written
    /// over, since the user may go on to edit it.
    pub fn keep_body(&self, order: &HandoffOrder) -> Result<String> {
        let file = format!("{FOLDER}/pull-request-{:.8x}.md", Sha256::digest(&order.body));
        self.task.files()?.create(&file, order.body.as_bytes())?;
        Ok(self.task.key.path(&file))
    }

    /// The command that sends this order, from any folder.
    pub fn resend(&self, order: &HandoffOrder, body_path: Option<&str>) -> String {
        let mut flags = vec![format!("--action {}", order.action)];
        flags.extend(order.stages.iter().map(|stage| format!("--stage {stage}")));
        if let Some(body_path) = body_path {
            let body_file = self.task.project.root.join(body_path);
            flags.extend(order.base.iter().map(|base| format!("--base {}", shell_word(base))));
            flags.push(format!("--title {}", shell_word(&order.title)));
            flags.push(format!("--body-file {}", shell_word(&body_file.to_string_lossy())));
        }
        self.task.key.lifecycle_command("task handoff", flags.join(" "))
    }

    /// The user may have looked at the order for a long time.
    fn confirm_unchanged(&self, order: &HandoffOrder) -> Result<HandoffOrder> {
        let now = self.prepare_handoff(&HandoffRequest {
            action: order.action,
            base: order.base.clone(),
            title: None,
            body: None,
            commit: Some(order.commit.clone()),
        })?;
        if now.branch != order.branch {
            let message =
                format!("The branch is no longer {}, but {}. Nothing was sent.", order.branch, now.branch);
            return Err(Error::new("branch-moved", message).hint("Hand the work off again."));
        }
        Ok(now)
    }

    /// Two hand-offs at once could each find no pull request, and each open one. The other one has its deadlines.
    fn wait_for_handoff_turn(&self, cancelled: &AtomicBool) -> Result<File> {
        let lock = self.task.files()?.lock_file(LOCK_FILE)?;
        if !disk::try_lock(&lock, LOCK_FILE)? {
            (self.warn)("Another okstra command is handing this task off. Waiting for it.");
            while !disk::try_lock(&lock, LOCK_FILE)? {
                refuse_if_cancelled(cancelled)?;
                std::thread::sleep(Duration::from_millis(20));
            }
        }
        Ok(lock)
    }

    fn record(&self, handoff: Handoff, warnings: Vec<String>) -> Result<Decided> {
        let mut decided = self.decide(|machine| self.task.record_handoff(&handoff, machine))?;
        warnings.iter().for_each(|warning| (self.warn)(warning));
        decided.warnings.extend(warnings);
        Ok(decided)
    }
}

fn outcome(order: &HandoffOrder) -> Handoff {
    Handoff {
        action: order.action,
        commit: order.commit.clone(),
        url: None,
        branch: order.branch.clone(),
        stages: order.stages.clone(),
        body_path: None,
    }
}
