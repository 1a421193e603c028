//! From the start input to a closed cycle: the subject, the roster, the research and its failures.

use super::bookmark::Position;
use super::findings::Depth;
use super::typed::{accepts, declines};
use super::{Facilitator, Flow, Stop, not_a_choice};
use crate::app::dispatch::Dispatcher;
use crate::app::dispatch::installed::{AUDIT_NOTICE, Installed};
use crate::app::{prepare, recall};
use crate::base::error::{Error, Result};
use crate::base::{markdown, signals, text};
use crate::client::{Replacement, Work};
use crate::fronts::terminal::messages;
use crate::fronts::wording::memory::supersession;
use crate::model::{
    Action, Draft, FailureId, Member, PendingFailure, Phase, RecoveryChoice, frontmatter, start_input,
};
use crate::workers::{Protection, SCOUT, Spec};

const DEFAULT_QUESTION: &str = "What should change, and what should not?";
const SUBJECT_WIDTH: usize = 160;

/// A start file's title or opening, or the first line of a description.
fn suggested_subject(draft: &Draft) -> String {
    let first_line = |text: &str| markdown::first_line(text).words.to_string();
    let line = match draft.content.start_inputs.last().map(|start| (&start.content, &start.text)) {
        Some((Some(file), _)) => {
            start_input::title(file).unwrap_or_else(|| first_line(&start_input::opening(file)))
        }
        Some((None, description)) => {
            first_line(frontmatter::split(description).map_or(description, |it| it.body))
        }
        None => String::new(),
    };
    let subject = if line.is_empty() { draft.task_key.to_string() } else { line };
    console::truncate_str(&subject, SUBJECT_WIDTH, "…").into()
}

impl Facilitator {
    pub(super) fn frame(&mut self) -> Flow {
        let Some(subject) = self.bookmark.subject.clone() else {
            self.screen.heading("Subject");
            let subject = self.text_or(&suggested_subject(&self.draft))?;
            return self.remember(|bookmark| bookmark.subject = Some(subject));
        };
        self.screen.heading("The question to settle");
        let question = self.text_or(if subject.ends_with('?') { &subject } else { DEFAULT_QUESTION })?;
        self.task.confirm_subject(&subject, &question)?;
        self.recall(&subject);
        Ok(())
    }

    /// Earlier decisions are a courtesy, so a Memory Book that cannot be read is passed over.
    fn recall(&self, subject: &str) {
        let earlier = recall::earlier_decisions(&self.task, subject).unwrap_or_default();
        if !earlier.is_empty() {
            self.screen.heading("Decided before in this project");
        }
        for entry in earlier {
            self.screen.item("-", entry.subject());
            self.screen.detail(entry.revision_id().unwrap_or(&entry.title), console::Style::new().dim());
            self.screen.detail(&format!("okstra memory show {}", entry.id), console::Style::new().dim());
            if let Some((sentence, successor)) = supersession(&entry).zip(entry.superseded_by.as_ref()) {
                let line = format!("It is {sentence}: okstra memory show {}", successor.id);
                self.screen.detail(&line, console::Style::new().yellow());
            } else if entry.revision().is_some_and(|(_, number)| number > 1) {
                self.screen.detail("It supersedes the earlier revisions.", console::Style::new().dim());
            }
        }
    }

    pub(super) fn roster(&self) -> Result<Vec<Member>> {
        Ok(self.task.owed(Work::Cycle)?.workers)
    }

    pub(super) fn editor(&self) -> Result<Option<Member>> {
        Ok(self.task.owed(Work::Cycle)?.editor)
    }

    fn show_roster(&self) -> Result<Vec<Member>> {
        let (roster, known) = (self.roster()?, Installed::load(&self.task)?.0);
        self.screen.heading("Who researches");
        let mut is_audited = false;
        for worker in &roster {
            let spec = Spec::from(worker);
            let about = match (spec.name != SCOUT).then(|| known.protection(&spec)) {
                None => "built in: it searches the code and does not reason".into(),
                Some(Protection::Audit) => {
                    is_audited = true;
                    format!("{spec}, with no sandbox: a change is noticed, not stopped")
                }
                Some(sandbox) => format!("{spec}, in a read-only sandbox ({})", sandbox.name()),
            };
            self.screen.item(&format!("{:<20}", worker.id), &about);
        }
        let callers = roster.iter().filter(|worker| worker.provider != SCOUT).count();
        let checks = if roster.len() > 1 { callers * known.rounds() as usize } else { 0 };
        let editor = self.editor()?;
        editor.as_ref().inspect(|editor| {
            self.screen
                .item(&format!("{:<20}", editor.id), "merges their findings, and drafts one list for you")
        });
        // A list is written once, and once more if the editor has a question.
        let edits = editor.map_or(0, |_| 2 + usize::from(roster.len() > 1));
        let purposes = [(callers, "to research"), (checks, "to check each other"), (edits, "to edit")];
        let purposes =
            purposes.iter().filter(|(calls, _)| *calls > 0).map(|(calls, why)| format!("{calls} {why}"));
        self.screen.say(&match callers + edits {
            0 => "No model is called. With an agent installed, such as Claude Code, Codex or Gemini CLI, several workers can research and refute each other.".into(),
            _ => format!("Up to {}, plus any retries: {}.", text::count(callers + checks + edits, "model call"), text::join(purposes, ", ")),
        });
        if is_audited {
            self.screen.trouble(&format!("A worker has no sandbox. {AUDIT_NOTICE}"));
        }
        Ok(roster)
    }

    pub(super) fn agree_on_roster(&mut self) -> Flow {
        let roster = self.show_roster()?;
        let way_back = if self.bookmark.wants_research { " · n: do not" } else { "" };
        let reply = self.prompt(&format!(
            "Enter: start{way_back} · or name other workers, as in: claude codex:MODEL scout"
        ))?;
        if self.bookmark.wants_research && declines(&reply) && !reply.is_empty() {
            return self.remember(|bookmark| bookmark.wants_research = false);
        }
        if !accepts(&reply) {
            let named = reply.split([' ', ',']).filter(|spec| !spec.is_empty()).map(String::from).collect();
            return Ok(self.prepare_run(named)?);
        }
        // A replacement always needs a run of its own, even where the user keeps the roster after all.
        if self.task.open_cycle()?.more.action == Action::PrepareRun {
            self.prepare_run(roster.iter().map(|worker| Spec::from(worker).to_string()).collect())?;
        }
        self.research()
    }

    pub(super) fn dispatch<T>(&self, work: impl FnOnce(Dispatcher) -> Result<T>) -> Result<T> {
        let (crew, observer) = (Installed::load(&self.task)?, self.presentation.observer());
        work(Dispatcher::waiting(self.task.clone(), &crew, &*observer, signals::flag())?)
    }

    pub(super) fn research(&mut self) -> Flow {
        self.screen.heading("Research");
        let researched = self.dispatch(|dispatcher| dispatcher.stopping_for_the_editor().research())?;
        if let Some(failed) = &researched.failed_merge {
            return self.offer_merge_again(failed);
        }
        if researched.advanced.more.action == Action::Closed {
            self.read_draft()?;
            self.show_findings(Depth::Overview);
            self.shown_findings = true;
        }
        Ok(())
    }

    pub(super) fn recover(&mut self) -> Flow {
        let Some(PendingFailure { id, failure, choices }) = self.draft.pending_failures.first().cloned()
        else {
            return Err(Stop::Done);
        };
        self.screen.heading_in(&format!("{} failed", failure.worker), console::Style::new().red());
        self.screen.quote(&failure.reason);
        self.screen.quote(&failure.remedy);
        self.screen.say("What the others finished is kept.");

        for (number, choice) in (1..).zip(&choices) {
            let meaning = match *choice {
                RecoveryChoice::Retry => "call it again",
                RecoveryChoice::Replace => "let another worker take its place",
                RecoveryChoice::Reduce => "go on without it; the revision will say so",
            };
            self.screen.item(&format!("{number}."), &format!("{choice}: {meaning}"));
        }
        let reply = Some(self.prompt("A number · Enter: leave a draft")?)
            .filter(|reply| !reply.is_empty())
            .ok_or(Stop::Done)?;
        let chosen = (1..).zip(&choices).find(|(number, choice)| {
            reply == number.to_string() || reply.eq_ignore_ascii_case(&choice.to_string())
        });
        let (_, choice) = chosen.ok_or_else(|| not_a_choice(&reply))?;
        if *choice == RecoveryChoice::Replace {
            self.screen.say(
                "Who takes its place? Name claude, codex, scout or another that `okstra doctor` lists, as NAME[:MODEL].",
            );
            let named =
                Some(self.prompt("Enter: scout")?).filter(|named| !named.is_empty()).unwrap_or(SCOUT.into());
            Installed::load(&self.task)?.0.spec(&named)?;
            self.remember(|bookmark| drop(bookmark.replacements.insert(id, named)))?;
        }
        if self.task.recover(&id.to_string(), *choice)?.phase == Phase::AwaitingNewRun {
            self.prepare_with_successors()?;
        }
        Ok(())
    }

    /// Hands the component the successors that the user named, and lets it say who researches next.
    fn prepare_with_successors(&self) -> Result<()> {
        let known = Installed::load(&self.task)?.0;
        let replacement = |(failure, named): (&FailureId, &String)| {
            let spec = known.spec(named)?;
            Ok(Replacement { failure: failure.to_string(), provider: spec.name, model: spec.model })
        };
        let replacements = self.bookmark.replacements.iter().map(replacement).collect::<Result<Vec<_>>>()?;
        let roster = self.task.roster_after_failures(&replacements)?.workers.into_iter();
        self.prepare_run(roster.map(|it| Spec { name: it.provider, model: it.model }.to_string()).collect())
    }

    fn prepare_run(&self, workers: Vec<String>) -> Result<()> {
        prepare::continuation(self.task.clone(), workers, &messages::warn).map(drop)
    }

    /// `/research`.
    pub(super) fn ask_for_research(&mut self) -> Flow {
        match self.draft.phase {
            Phase::ReadyForResearch => {}
            Phase::AwaitingUser => self.screen.faint("That will follow once no question is open."),
            _ => {
                let message = "The research has nothing new to go on. /material gives it something.";
                return Err(Error::usage(message).into());
            }
        }
        self.remember(|bookmark| bookmark.wants_research = true)
    }

    pub(super) fn offer_cycle(&mut self) -> Flow {
        if self.draft.phase == Phase::ReadyForResearch {
            self.screen.heading("Research again?");
            self.screen.say("The analysers worked before your answers. They can look at the project again with those in mind.");
            let reply = self.prompt("y: research again · Enter: no")?.to_lowercase();
            if ["y", "yes"].contains(&reply.as_str()) {
                return self.agree_on_roster();
            }
            if !declines(&reply) && !accepts(&reply) {
                return Err(not_a_choice(&reply));
            }
        }
        self.go_to(Position::Direction)
    }
}
