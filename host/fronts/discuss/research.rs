//! From the start input to a closed cycle: the subject, the roster, the research and its failures.

use serde_json::Value;

use super::bookmark::Stage;
use super::prompt::{accepts, declines};
use super::{Facilitator, Step, Stop, not_a_choice};
use crate::app::dispatch::{AUDIT_NOTICE, Dispatcher, spec_of};
use crate::app::prepare;
use crate::base::error::Result;
use crate::base::{disk, signals, text};
use crate::client::json::Model;
use crate::client::task::call;
use crate::home::memory::Book;
use crate::workers::{Protection, SCOUT, Workers};

const DEFAULT_QUESTION: &str = "What should change, and what should not?";
const SUBJECT_WIDTH: usize = 160;

/// The first line of the description or of the start file, past any frontmatter.
fn suggested_subject(draft: &Value) -> String {
    let start = draft
        .list("startInputs")
        .last()
        .map_or("", |start| start.maybe("content").unwrap_or(start.text("text")));
    let body = start
        .strip_prefix("---\n")
        .and_then(|rest| rest.split_once("\n---\n"))
        .map_or(start, |(_, body)| body);
    let line = body.lines().map(|line| line.trim_start_matches('#').trim()).find(|line| !line.is_empty());
    console::truncate_str(line.unwrap_or(draft.text("taskKey")), SUBJECT_WIDTH, "…").into()
}

impl Facilitator {
    pub(super) fn frame(&mut self) -> Step {
        let Some(subject) = self.bookmark.subject.clone() else {
            self.screen.heading("Subject");
            let subject = self.text_or(&suggested_subject(&self.draft))?;
            return self.remember(|bookmark| bookmark.subject = Some(subject));
        };
        self.screen.heading("The question to settle");
        let question = self.text_or(if subject.ends_with('?') { &subject } else { DEFAULT_QUESTION })?;
        call!(self.task.write_as_user(), inputs.call_confirm_subject(&subject, &question))?;
        self.recall(&subject);
        Ok(())
    }

    /// Earlier decisions are a courtesy, so a Memory Book that cannot be read is passed over.
    fn recall(&self, subject: &str) {
        let earlier = disk::home()
            .and_then(|home| Book::at(&home).resembling(self.task.project_id(), subject))
            .unwrap_or_default();
        if !earlier.is_empty() {
            self.screen.heading("Decided before in this project");
        }
        for entry in earlier {
            self.screen.item("-", entry.subject());
            self.screen.detail(entry.revision_id().unwrap_or(&entry.title), console::Style::new().dim());
            self.screen.detail(&format!("okstra memory show {}", entry.id), console::Style::new().dim());
        }
    }

    pub(super) fn roster(&self) -> Result<Vec<Value>> {
        Ok(call!(self.task.read(), research.call_owed(false))?.list("workers").to_vec())
    }

    fn show_roster(&self) -> Result<Vec<Value>> {
        let (roster, known) = (self.roster()?, Workers::load(&disk::home()?, &self.task.project.root)?);
        self.screen.heading("Who researches");
        let mut is_audited = false;
        for worker in &roster {
            let spec = spec_of(worker);
            let about = match (spec.name != SCOUT).then(|| known.protection(&spec)) {
                None => "built in: it searches the code and does not reason".into(),
                Some(Protection::Audit) => {
                    is_audited = true;
                    format!("{spec}, with no sandbox: only the mutation audit")
                }
                Some(sandbox) => format!("{spec}, kept read-only by {}", sandbox.name()),
            };
            self.screen.item(&format!("{:<20}", worker.text("id")), &about);
        }
        let callers = roster.iter().filter(|worker| worker["provider"] != SCOUT).count();
        let checks = if roster.len() > 1 { callers * known.rounds() as usize } else { 0 };
        self.screen.say(&match callers {
            0 => "No model is called. With Claude Code, Codex or Gemini CLI installed, several agents can research and refute each other.".into(),
            _ => format!("Up to {}: {callers} to research and {checks} to refute, plus any retries.", text::count(callers + checks, "call")),
        });
        if is_audited {
            self.screen.trouble(&format!("A worker has no sandbox. {AUDIT_NOTICE}"));
        }
        Ok(roster)
    }

    pub(super) fn agree_on_roster(&mut self) -> Step {
        let roster = self.show_roster()?;
        let reply = self.prompt("Enter: start · or name other workers, as in: claude codex:MODEL scout")?;
        if !accepts(&reply) {
            let named = reply.split([' ', ',']).filter(|spec| !spec.is_empty()).map(String::from).collect();
            return Ok(prepare::continuation(&self.task, named).map(drop)?);
        }
        // A replacement always needs a run of its own, even where the user keeps the roster after all.
        if call!(self.task.write(), research.call_cycle_open())?["action"] == "prepare-run" {
            prepare::continuation(
                &self.task,
                roster.iter().map(|worker| spec_of(worker).to_string()).collect(),
            )?;
        }
        self.research()
    }

    pub(super) fn dispatch<T>(&self, work: impl FnOnce(&Dispatcher) -> Result<T>) -> Result<T> {
        let progress = self.presentation.progress();
        let mut dispatcher = Dispatcher::new(&self.task, &*progress, signals::flag())?;
        dispatcher.leaves_native = false;
        work(&dispatcher)
    }

    pub(super) fn research(&mut self) -> Step {
        self.screen.heading("Research");
        if self.dispatch(|dispatcher| dispatcher.research())?["action"] == "closed" {
            self.draft = self.task.draft()?;
            self.show_findings(super::findings::MOST_SHOWN);
        }
        Ok(())
    }

    pub(super) fn recover(&mut self) -> Step {
        let failure = self.draft["pendingFailures"][0].clone();
        self.screen.heading_in(&format!("{} failed", failure.text("worker")), console::Style::new().red());
        self.screen.quote(failure.text("reason"));
        self.screen.quote(failure.text("remedy"));
        self.screen.say("What the others finished is kept.");
        let choices = failure.texts("choices");
        for (number, choice) in (1..).zip(&choices) {
            let meaning = match *choice {
                "retry" => "call it again",
                "replace" => "let another worker take its place",
                _ => "go on without it; the revision will say so",
            };
            self.screen.item(&format!("{number}."), &format!("{choice}: {meaning}"));
        }
        let reply = Some(self.prompt("A number · Enter: leave a draft")?)
            .filter(|reply| !reply.is_empty())
            .ok_or(Stop::Done)?;
        let chosen = (1..)
            .zip(&choices)
            .find(|(number, choice)| reply == number.to_string() || reply.eq_ignore_ascii_case(choice));
        let (_, choice) = chosen.ok_or_else(|| not_a_choice(&reply))?;
        if *choice == "replace" {
            self.screen.say(
                "Who takes its place? Name claude, codex, gemini, scout or one of your own, as NAME[:MODEL].",
            );
            let named =
                Some(self.prompt("Enter: scout")?).filter(|named| !named.is_empty()).unwrap_or(SCOUT.into());
            Workers::load(&disk::home()?, &self.task.project.root)?.spec(&named)?;
            self.remember(|bookmark| drop(bookmark.replacements.insert(failure.text("id").into(), named)))?;
        }
        if call!(self.task.write_as_user(), research.call_recover(failure.text("id"), choice))?["phase"]
            == "awaiting-new-run"
        {
            prepare::continuation(&self.task, self.roster_after_failures(&self.task.draft()?))?;
        }
        Ok(())
    }

    /// The last cycle's roster, once every one of its failures has had its choice.
    fn roster_after_failures(&self, draft: &Value) -> Vec<String> {
        let cycle = draft.list("cycles").last().unwrap_or(&Value::Null);
        let successor = |worker: &Value| {
            let mut failures = draft.list("failures").iter();
            match failures
                .rfind(|failure| failure["cycle"] == cycle["id"] && failure["worker"] == worker["id"])
            {
                Some(failure) if failure["choice"] != "retry" => {
                    self.bookmark.replacements.get(failure.text("id")).cloned()
                }
                _ => Some(spec_of(worker).to_string()),
            }
        };
        cycle.list("roster").iter().filter_map(successor).collect()
    }

    pub(super) fn offer_cycle(&mut self) -> Step {
        if self.draft["phase"] == "ready-for-research" {
            self.screen.heading("Research again?");
            self.screen.say("There are answers or material that the research has not seen.");
            let reply = self.prompt("y: research again · Enter: no")?.to_lowercase();
            if ["y", "yes"].contains(&reply.as_str()) {
                return self.agree_on_roster();
            }
            if !declines(&reply) && !accepts(&reply) {
                return Err(not_a_choice(&reply));
            }
        }
        self.go_to(Stage::Direction)
    }
}
