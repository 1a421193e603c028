//! The WIT's exports, each bound to its command.

mod imports;

use self::imports::Imports;
use crate::base::error::Result;
use crate::base::secrets;
use crate::base::wit::bindings::{self, exports::okstra::discussion as wit};
use crate::base::wit::{
    AttemptEnd, Call, ChildLink, ConfirmationRequest, DiscussionRun, EditorChoice, EntryChange, FileHistory,
    FollowUp, ItemFields, LogsAtCommit, Replacement, Rewrite, Task, UserReply, WhichExport,
};
use crate::discussion::inputs::commands as inputs;
use crate::discussion::publication::{drift, memory, publish};
use crate::discussion::research::{convergence, cycles, editing, invocations, recovery};
use crate::discussion::{listing, prepare, views};
use crate::followup::brief::{commands as briefs, intent, validate};
use crate::followup::export::commands as exports;
use crate::followup::{plans, views as links};
use crate::lifecycle::outcomes;
use crate::lifecycle::{approval, calls, choosing, decisions, proceed, session, start};
use crate::lifecycle::{handoff, waiving};
use crate::model::Versioned;
use crate::project::{audit, check, status, task_list, tidying, verifying};
use crate::store::{io, naming};
use crate::{followup, repair, report};

struct Component;

bindings::export!(Component with_types_in bindings);

/// The JSON that crosses to a host.
fn json(answer: impl serde::Serialize) -> String {
    io::compact(&Versioned::new(answer))
}

/// The exports that take a call and answer with JSON.
macro_rules! exports {
    ($($name:ident($($argument:ident: $type:ty),*) = $command:path;)+) => {
        $(fn $name(call: Call, $($argument: $type),*) -> Result<String> {
            $command(&Imports, &call, $($argument),*).map(json)
        })+
    };
}

impl wit::tasks::Guest for Component {
    fn resolve_task(typed: Option<String>, project_name: String, may_be_new: bool) -> Result<Task> {
        listing::resolve(&Imports, typed.as_deref(), &project_name, may_be_new)
    }

    fn name_task(start: String, project_name: String) -> Result<Task> {
        naming::name_after(&Imports, &start, &project_name)
    }

    fn list_discussions(project_name: String) -> Result<Vec<Task>> {
        listing::list(&Imports, &project_name)
    }

    fn list_tasks(project_name: String) -> Result<String> {
        task_list::of(&Imports, &project_name).map(json)
    }

    fn project_status(project_name: String) -> Result<String> {
        status::of(&Imports, &project_name).map(json)
    }

    fn check_store(project_name: String, local: bool, part: u32, parts: u32) -> Result<String> {
        check::store(&Imports, &project_name, local, check::Part::new(part, parts)?).map(json)
    }

    exports! {
        prepare_discussion(run: DiscussionRun) = prepare::discussion;
        prepare_with_editor(run: DiscussionRun, editor: EditorChoice) = prepare::with_editor;
        prepare_new(run: DiscussionRun, editor: EditorChoice) = prepare::new_discussion;
        prepare_follow_up(task_type: String, brief_path: String, brief: String) = followup::prepare::follow_up;
        add_plan(plan: String) = plans::add_plan;
        approve_plan() = approval::approve_latest;
        discard(reason: Option<String>) = tidying::discard;
        restore() = tidying::restore;
        rename(name: String) = tidying::rename;
    }
}

impl wit::inputs::Guest for Component {
    exports! {
        confirm_subject(subject: String, question: String) = inputs::confirm_subject;
        ask(text: String, author: Option<String>, options: Vec<String>, recommended: Option<String>) = inputs::ask;
        address(worker: String, text: String) = inputs::address;
        answer(question: String, author: Option<String>, reply: UserReply) = inputs::answer;
        decide(text: String) = inputs::decide;
        supersede(id: String, text: String, reason: String) = inputs::supersede;
        add_material(kind: String, text: String, author: Option<String>) = inputs::add_material;
        add_requirement(text: String, verify: Option<String>, label: Option<String>) = inputs::add_requirement;
        add_scope(kind: String, text: String) = inputs::add_scope;
        withdraw(item: String, reason: String) = inputs::withdraw;
        correct_answer(id: String, reply: UserReply, reason: String) = inputs::correct_answer;
        add_item(kind: String, fields: ItemFields) = inputs::add_item;
        edit_item(item: String, fields: ItemFields, reason: String) = inputs::edit_item;
        accept(draft_version: Option<String>, dropped: Vec<u32>, changes: Vec<EntryChange>) = inputs::accept;
        settle_claim(claim: String, judgement: String, reason: String) = inputs::settle_claim;
    }
}

impl wit::research::Guest for Component {
    exports! {
        cycle_open() = cycles::open;
        advance() = cycles::advance;
        owed(report: bool) = invocations::owed;
        begin_attempt(invocation: String, native: bool) = invocations::begin;
        finish_attempt(invocation: String, end: AttemptEnd) = invocations::finish;
        settle() = cycles::settle;
        collect_answer(question: String) = cycles::collect_answer;
        recover(failure: String, choice: String) = recovery::recover;
        roster_after_failures(replacements: Vec<Replacement>) = recovery::next_roster;
        converge(step: String, groups: Option<String>) = convergence::run;
        cycle_close() = cycles::close;
        propose(retry: bool) = editing::propose;
        merge_again() = editing::merge_again;
    }
}

impl wit::revisions::Guest for Component {
    fn replay(records: String, until: Option<String>) -> Result<String> {
        verifying::replay(&records, until).map(json)
    }

    fn show_revision(call: Call, revision: Option<String>) -> Result<String> {
        publish::show(&Imports, &call, revision)
    }

    exports! {
        confirm_completion(confirmation: ConfirmationRequest) = publish::confirm;
        reopen(revision: Option<String>, reason: String) = publish::reopen;
        list_revisions() = publish::list;
        preview_confirmation(direction: String) = publish::preview;
        verify() = verifying::verify;
        restore_revisions() = verifying::restore;
        repair(dry_run: bool) = repair::command::repair;
        repair_with_history(dry_run: bool, without_missing: bool, commits: Vec<LogsAtCommit>) = repair::command::with_history;
        drift() = drift::without_history;
        drift_with_history(history: FileHistory) = drift::with_history;
        sync_memory(revision: Option<String>, summary: Option<String>) = memory::sync;
    }
}

impl wit::follow_ups::Guest for Component {
    fn linked_projects(call: Call) -> Result<Vec<String>> {
        links::linked_projects(&Imports, &call)
    }

    fn find_export(call: Call, label: Option<String>, format: Option<String>) -> Result<Option<WhichExport>> {
        exports::find(&Imports, &call, label, format)
    }

    fn validate_brief(brief: String) -> Result<String> {
        Ok(json(validate::validate(&brief)))
    }

    exports! {
        write_brief(follow_up: FollowUp, revision: Option<String>, rewrite: Rewrite) = briefs::write;
        confirm_brief(follow_up: FollowUp, replace: bool) = intent::confirm;
        intent_checks(follow_up: FollowUp) = intent::checks;
        confirm_shown_brief(follow_up: FollowUp, replace: bool, brief_digest: Option<String>) = intent::confirm_shown;
        links() = links::links;
        impact(from: Option<String>, to: Option<String>, label: Option<String>) = links::impact;
        apply(follow_up: FollowUp, choice: String, rewrite: Rewrite) = briefs::apply;
        complete_amendment(follow_up: FollowUp, rewrite: Rewrite) = briefs::complete_amendment;
        retire(follow_up: FollowUp, reason: String) = briefs::retire;
        check(local: bool) = check::task;
        render_export(which: WhichExport, revision: Option<String>, replace: bool) = exports::render;
        record_export(which: WhichExport, revision: String) = exports::record;
        render_export_to(which: WhichExport, revision: Option<String>, replace: bool, folder: Option<String>) = exports::render_to;
        record_export_in(which: WhichExport, revision: String, folder: Option<String>) = exports::record_in;
        apply_export(which: WhichExport, choice: String) = exports::apply;
        retire_export(which: WhichExport, reason: String) = exports::retire;
    }
}

impl wit::views::Guest for Component {
    fn short_draft(call: Call, characters: u32) -> Result<String> {
        views::short_draft(&Imports, &call, characters)
    }

    fn secret_kinds(text: String) -> Vec<String> {
        secrets::kinds(&text).into_iter().map(String::from).collect()
    }

    fn mask_secrets(text: String) -> String {
        secrets::mask(&text).into_owned()
    }

    exports! {
        status() = views::status;
        draft() = views::draft;
        record() = views::record;
        overview() = report::overview::overview;
        attempts() = invocations::list;
    }
}

impl wit::reports::Guest for Component {
    exports! {
        report_page() = report::page::show;
        finalize_report() = report::assembly::finalize;
        validate_run() = report::validation::validate;
        audit_runs(is_working: bool) = audit::of;
        task_progress(brief_path: Option<String>) = report::progress::of_task;
        child_progress(brief_path: Option<String>, link: Option<ChildLink>) = report::progress::of_child;
    }
}

impl wit::lifecycle::Guest for Component {
    fn choose_task(typed: Option<String>, project_name: String, request: String) -> Result<Task> {
        choosing::choose(&Imports, typed.as_deref(), &project_name, &request)
    }

    exports! {
        start(request: String, machine: String) = start::start;
        proceed(machine: String) = proceed::proceed;
        begin_call(invocation: String, machine: String) = calls::begin;
        finish_call(invocation: String, end: AttemptEnd) = calls::finish;
        record_command(outcome: String, machine: String) = outcomes::record_command;
        record_work(work: String, outcome: String, machine: String) = outcomes::record_work;
        task_status(machine: String) = session::task_status;
        task_report(machine: String) = report::task::show;
        show_plan() = approval::show;
        list_calls() = calls::list;
        answer_question(question: String, text: String, machine: String) = decisions::answer;
        select_option(number: u32, machine: String) = decisions::select;
        approve(digest: Option<String>, machine: String) = approval::approve;
        reject(text: String, machine: String) = decisions::reject;
        resolve(choice: String, text: Option<String>, stage: Option<u32>, machine: String) = decisions::resolve;
        waive(kind: String, id: String, reason: String, machine: String) = waiving::waive;
        prepare_handoff(request: String, machine: String) = handoff::prepare;
        record_handoff(handoff: String, machine: String) = handoff::record;
        require_nothing_unsaved(worktrees: String) = outcomes::require_nothing_unsaved;
    }
}
