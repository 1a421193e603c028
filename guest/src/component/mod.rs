//! The WIT's exports, each bound to its command.

mod imports;

use imports::Imports;

use crate::bindings::exports::okstra::discussion as wit;
use crate::commands::{
    attempts, briefs, convergence, cycles, exports, inputs, links, memory, prepare, publish, repair, replay,
    views,
};
use crate::error::Result;
use crate::followup::validate;
use crate::session::Call;
use crate::{report, secrets, tasks};
use wit::follow_ups::{Export, FollowUp, Rewrite};
use wit::tasks::Task;

struct Component;

crate::bindings::export!(Component with_types_in crate::bindings);

/// The exports that take a call and answer with text.
macro_rules! exports {
    ($($name:ident($($argument:ident: $type:ty),*) = $command:path;)+) => {
        $(fn $name(call: Call, $($argument: $type),*) -> Result<String> {
            $command(&Imports, &call, $($argument),*)
        })+
    };
}

impl wit::tasks::Guest for Component {
    fn resolve_task(typed: Option<String>, project_name: String, may_be_new: bool) -> Result<Task> {
        tasks::resolve(&Imports, typed.as_deref(), &project_name, may_be_new)
    }

    fn name_task(start: String, project_name: String) -> Result<Task> {
        tasks::name_after(&Imports, &start, &project_name)
    }

    fn list_discussions(project_name: String) -> Result<Vec<Task>> {
        tasks::list_discussions(&Imports, &project_name)
    }

    exports! {
        prepare_discussion(run: wit::tasks::DiscussionRun) = prepare::discussion;
        prepare_follow_up(task_type: String, brief_path: String, brief: String) = prepare::follow_up;
        add_plan(plan: String) = prepare::add_plan;
        approve_plan() = prepare::approve_plan;
    }
}

impl wit::inputs::Guest for Component {
    exports! {
        confirm_subject(subject: String, question: String) = inputs::confirm_subject;
        ask(text: String, author: Option<String>, options: Vec<String>, recommended: Option<String>) = inputs::ask;
        address(worker: String, text: String) = inputs::address;
        answer(question: String, author: Option<String>, reply: wit::inputs::Reply) = inputs::answer;
        decide(text: String) = inputs::decide;
        supersede(id: String, text: String, reason: String) = inputs::supersede;
        add_material(kind: String, text: String, author: Option<String>) = inputs::add_material;
        add_requirement(text: String, verify: Option<String>, label: Option<String>) = inputs::add_requirement;
        add_scope(kind: String, text: String) = inputs::add_scope;
        withdraw(item: String, reason: String) = inputs::withdraw;
    }
}

impl wit::research::Guest for Component {
    exports! {
        cycle_open() = cycles::open;
        advance() = cycles::advance;
        owed(report: bool) = attempts::owed;
        begin_attempt(invocation: String, native: bool) = attempts::begin;
        finish_attempt(invocation: String, end: wit::research::AttemptEnd) = attempts::finish;
        settle() = cycles::settle;
        collect_answer(question: String) = cycles::collect_answer;
        recover(failure: String, choice: String) = inputs::recover;
        converge(step: String, groups: Option<String>) = convergence::step;
        cycle_close() = cycles::close;
    }
}

impl wit::revisions::Guest for Component {
    fn replay(records: String, until: Option<String>) -> Result<String> {
        replay::replay(&records, until)
    }

    exports! {
        confirm_completion(confirmation: wit::revisions::Confirmation) = publish::confirm;
        reopen(revision: Option<String>, reason: String) = publish::reopen;
        list_revisions() = publish::list;
        show_revision(revision: Option<String>) = publish::show;
        verify() = replay::verify;
        repair(dry_run: bool) = repair::repair;
        drift() = publish::drift;
        sync_memory(revision: Option<String>, summary: Option<String>) = memory::sync;
    }
}

impl wit::follow_ups::Guest for Component {
    fn linked_projects(call: Call) -> Result<Vec<String>> {
        links::linked_projects(&Imports, &call)
    }

    fn find_export(call: Call, label: Option<String>, format: Option<String>) -> Result<Option<Export>> {
        exports::find(&Imports, &call, label, format)
    }

    fn validate_brief(brief: String) -> Result<String> {
        Ok(crate::views::model(&validate::validate(&brief)))
    }

    exports! {
        write_brief(follow_up: FollowUp, revision: Option<String>, rewrite: Rewrite) = briefs::write;
        confirm_brief(follow_up: FollowUp, replace: bool) = briefs::confirm;
        links() = links::links;
        impact(from: Option<String>, to: Option<String>, label: Option<String>) = links::impact;
        apply(follow_up: FollowUp, choice: String, rewrite: Rewrite) = briefs::apply;
        complete_amendment(follow_up: FollowUp, rewrite: Rewrite) = briefs::complete_amendment;
        retire(follow_up: FollowUp, reason: String) = briefs::retire;
        check(local: bool) = links::check;
        render_export(which: Export, revision: Option<String>, replace: bool) = exports::render;
        record_export(which: Export, revision: String) = exports::record;
        apply_export(which: Export, choice: String) = exports::apply;
        retire_export(which: Export, reason: String) = exports::retire;
    }
}

impl wit::views::Guest for Component {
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
        overview() = views::overview;
        attempts() = attempts::list;
    }
}

impl wit::reports::Guest for Component {
    exports! {
        report_page() = report::page::show;
        finalize_report() = report::assembly::finalize;
        validate_run() = report::validation::validate;
        task_progress(brief_path: Option<String>) = report::progress::show;
    }
}
