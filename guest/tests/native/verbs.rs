//! The commands, with the arguments that a host would send.

use okstra_discussion::base::error::Result;
use okstra_discussion::base::wit::{
    AttemptEnd, AttemptFailure, Call, ConfirmationRequest, DiscussionRun, EditorChoice, EntryChange,
    FollowUp, ItemFields, Rewrite, UserReply, WhichExport, Worker,
};
use okstra_discussion::base::wit::{ChildLink, Replacement};
use okstra_discussion::discussion::inputs::commands as inputs;
use okstra_discussion::discussion::publication::{drift, memory, publish, replay};
use okstra_discussion::discussion::research::recovery;
use okstra_discussion::discussion::research::{convergence, cycles, editing, invocations};
use okstra_discussion::discussion::{prepare, views};
use okstra_discussion::followup::brief::{commands as briefs, intent};
use okstra_discussion::followup::export::commands as exports;
use okstra_discussion::followup::views as links;
use okstra_discussion::followup::{self, plans};
use okstra_discussion::project::{check, tidying};
use okstra_discussion::repair;
use okstra_discussion::report::assembly;
use okstra_discussion::report::progress;
use serde::Serialize;
use serde_json::{Value, json};

use crate::disk::Disk;

pub type Answer = Result<Value>;

pub fn parsed(answer: Result<impl Serialize>) -> Answer {
    answer.map(|answer| json!(answer))
}

macro_rules! verbs {
    ($($name:ident($($argument:ident: $type:ty),*) = $($command:ident)::+($($value:expr),*);)+) => {
        $(pub fn $name(&self, $($argument: $type),*) -> Answer {
            parsed($($command)::+(self, &self.as_call(), $($value),*))
        })+
    };
}

impl Disk {
    pub fn as_call(&self) -> Call {
        let task = format!("shop:main:{}", self.task());
        Call { task, now: "2026-01-01T00:00:00Z".into(), run: None, user_name: None }
    }

    verbs! {
        prepare(start: &str, workers: &[&str]) = prepare::discussion(run(start, workers));
        prepare_run(run: DiscussionRun) = prepare::discussion(run);
        prepare_with(start: &str, workers: &[&str], editor: EditorChoice) = prepare::with_editor(run(start, workers), editor);
        prepare_from(task_type: &str, brief: String) = followup::prepare::follow_up(task_type.into(), "brief.md".into(), brief);
        add_plan(plan: &str) = plans::add_plan(plan.into());
        approve_plan() = plans::approve_plan();

        confirm_subject(subject: &str, question: &str) = inputs::confirm_subject(subject.into(), question.into());
        ask(text: &str) = inputs::ask(text.into(), None, Vec::new(), None);
        ask_as(author: &str, text: &str, options: &[&str], recommended: Option<&str>) =
            inputs::ask(text.into(), Some(author.into()), all(options), own(recommended));
        address(worker: &str, text: &str) = inputs::address(worker.into(), text.into());
        answer(question: &str, text: &str) = inputs::answer(question.into(), None, UserReply::OwnWords(text.into()));
        answer_as(author: &str, question: &str, reply: UserReply) = inputs::answer(question.into(), Some(author.into()), reply);
        defer(question: &str) = inputs::answer(question.into(), None, UserReply::Deferred);
        decide(text: &str) = inputs::decide(text.into());
        supersede(id: &str, text: &str) = inputs::supersede(id.into(), text.into(), "Wrong".into());
        add_material(kind: &str, text: &str) = inputs::add_material(kind.into(), text.into(), None);
        add_requirement(text: &str, verify: Option<&str>, label: Option<&str>) =
            inputs::add_requirement(text.into(), own(verify), own(label));
        add_scope(kind: &str, text: &str) = inputs::add_scope(kind.into(), text.into());
        withdraw(item: &str, reason: &str) = inputs::withdraw(item.into(), reason.into());
        correct_answer(id: &str, reply: UserReply) = inputs::correct_answer(id.into(), reply, "Wrong".into());
        add_item(kind: &str, fields: ItemFields) = inputs::add_item(kind.into(), fields);
        edit_item(item: &str, fields: ItemFields) = inputs::edit_item(item.into(), fields, "Wrong".into());
        accept(dropped: &[u32]) = inputs::accept(None, dropped.into(), Vec::new());
        accept_with(version: Option<&str>, changes: Vec<EntryChange>) = inputs::accept(own(version), Vec::new(), changes);
        settle_claim(claim: &str, judgement: &str) = inputs::settle_claim(claim.into(), judgement.into(), "I ran it".into());

        open_cycle() = cycles::open();
        advance() = cycles::advance();
        begin(invocation: &Value, native: bool) = invocations::begin(id_of(invocation), native);
        finish(invocation: &Value, reply: Option<String>) = invocations::finish(id_of(invocation), ending(reply));
        finish_numbered(invocation: &Value, serial: u32, reply: Option<String>) =
            invocations::finish(id_of(invocation), AttemptEnd { serial: Some(serial), ..ending(reply) });
        settle() = cycles::settle();
        collect_answer(question: &str) = cycles::collect_answer(question.into());
        recover(failure: &str, choice: &str) = recovery::recover(failure.into(), choice.into());
        converge(step: &str, groups: Option<&str>) = convergence::run(step.into(), own(groups));
        next_roster(replacements: Vec<Replacement>) = recovery::next_roster(replacements);
        close_cycle() = cycles::close();
        propose(retry: bool) = editing::propose(retry);
        merge_again() = editing::merge_again();

        confirm(version: &str, direction: &str) = publish::confirm(confirmation(version, direction, "Accepted"));
        confirm_with(confirmation: ConfirmationRequest) = publish::confirm(confirmation);
        reopen(revision: Option<&str>, reason: &str) = publish::reopen(own(revision), reason.into());
        revisions() = publish::list();
        preview(direction: &str) = publish::preview(direction.into());
        verify() = replay::verify();
        restore_revisions() = replay::restore();
        rename(name: &str) = tidying::rename(name.into());
        discard() = tidying::discard(None);
        restore() = tidying::restore();
        repair() = repair::command::repair(false);
        drift() = drift::without_history();
        sync_memory(summary: Option<&str>) = memory::sync(None, own(summary));
        child_progress(link: Option<ChildLink>) = progress::of_child(None, link);
        finalize_report() = assembly::finalize();

        write_brief(label: &str, end_states: &[&str]) = briefs::write(follow_up(label), None, rewrite(end_states, false));
        write_brief_for(follow_up: FollowUp) = briefs::write(follow_up, None, rewrite(&[], false));
        rewrite_brief(label: &str, revision: &str, replace: bool) =
            briefs::write(follow_up(label), Some(revision.into()), rewrite(&[], replace));
        confirm_brief(label: &str) = intent::confirm(follow_up(label), false);
        intent_checks(label: &str) = intent::checks(follow_up(label));
        confirm_shown_brief(label: &str, digest: &str) = intent::confirm_shown(follow_up(label), false, Some(digest.into()));
        apply(label: &str, choice: &str) = briefs::apply(follow_up(label), choice.into(), rewrite(&[], false));
        adopt_with(label: &str, end_states: &[&str]) = briefs::apply(follow_up(label), "adopt".into(), rewrite(end_states, false));
        apply_replacing(label: &str) = briefs::apply(follow_up(label), "adopt".into(), rewrite(&[], true));
        complete_amendment(label: &str) = briefs::complete_amendment(follow_up(label), rewrite(&[], false));
        retire(label: &str) = briefs::retire(follow_up(label), "Done".into());
        links() = links::links();
        impact(from: Option<&str>, label: Option<&str>) = links::impact(own(from), None, own(label));
        check() = check::task(false);

        keep_export(format: &str) = exports::apply(whole(format), "keep".into());
        retire_export(format: &str) = exports::retire(whole(format), "Done".into());
    }

    /// The component renders, the host writes, and the component records.
    pub fn export(&self, format: &str, replace: bool) -> Answer {
        let rendered = parsed(exports::render(self, &self.as_call(), whole(format), None, replace))?;
        for file in rendered["files"].as_array().unwrap() {
            self.write_as_host(file["path"].as_str().unwrap(), file["text"].as_str().unwrap())?;
        }
        let revision = rendered["revisionId"].as_str().unwrap();
        parsed(exports::record(self, &self.as_call(), whole(format), revision.into()))
    }

    pub fn revision(&self, name: &str) -> Answer {
        Ok(publish::show(self, &self.as_call(), Some(name.into()))?.parse().unwrap())
    }

    pub fn status(&self) -> Value {
        parsed(views::status(self, &self.as_call())).unwrap()
    }

    pub fn draft(&self) -> Value {
        parsed(views::draft(self, &self.as_call())).unwrap()
    }

    pub fn draft_version(&self) -> String {
        self.status()["draftVersion"].as_str().unwrap().into()
    }

    pub fn owed(&self) -> Vec<Value> {
        self.invocations(false)
    }

    pub fn owed_report(&self) -> Vec<Value> {
        self.invocations(true)
    }

    fn invocations(&self, report: bool) -> Vec<Value> {
        let owed = parsed(invocations::owed(self, &self.as_call(), report)).unwrap();
        owed["invocations"].as_array().unwrap().clone()
    }
}

fn own(text: Option<&str>) -> Option<String> {
    text.map(String::from)
}

fn all(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

fn id_of(invocation: &Value) -> String {
    invocation["id"].as_str().unwrap().into()
}

/// `PROVIDER[:MODEL]`.
pub fn worker(spec: &str) -> Worker {
    let mut parts = spec.split(':').map(String::from);
    Worker { provider: parts.next().unwrap(), model: parts.next() }
}

pub fn run(start: &str, workers: &[&str]) -> DiscussionRun {
    DiscussionRun {
        start: start.into(),
        workers: workers.iter().copied().map(worker).collect(),
        default_workers: Vec::new(),
        report_writer: None,
        lead: None,
        rounds: 2,
    }
}

pub const NO_FIELDS: ItemFields = ItemFields { text: None, verify: None, end_state: None, applies_to: None };

pub fn new_text(text: &str) -> ItemFields {
    ItemFields { text: Some(text.into()), ..NO_FIELDS }
}

/// `none` turns the editor off, and no name leaves the choice to the rules. The only built-in agent is `claude`.
pub fn editor(named: Option<&str>) -> EditorChoice {
    EditorChoice { named: named.map(worker), configured: None, agents: vec!["claude".into()] }
}

/// None fails the attempt for good.
pub fn ending(reply: Option<String>) -> AttemptEnd {
    let failure = AttemptFailure {
        cause: "exit".into(),
        reason: "It failed.".into(),
        remedy: "Retry.".into(),
        at_start: false,
        retryable: false,
    };
    AttemptEnd {
        serial: None,
        reply: reply.ok_or(failure),
        protection: "audit".into(),
        project_root: "/shop".into(),
        attempt_limit: 2,
        elapsed_ms: None,
        input_tokens: None,
        output_tokens: None,
        cost_usd: None,
        model: None,
    }
}

pub fn confirmation(version: &str, direction: &str, risks: &str) -> ConfirmationRequest {
    ConfirmationRequest {
        draft_version: version.into(),
        direction: direction.into(),
        risk_confirmation: risks.into(),
        channel: "command".into(),
    }
}

pub fn follow_up(label: &str) -> FollowUp {
    FollowUp { label: label.into(), target: None, project: None }
}

pub fn rewrite(end_states: &[&str], replace: bool) -> Rewrite {
    Rewrite { end_states: all(end_states), replace }
}

fn whole(format: &str) -> WhichExport {
    WhichExport { format: format.into(), label: None }
}
