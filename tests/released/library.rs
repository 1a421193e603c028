//! The library's released items. This file stops compiling when one is removed, or changes its type or its traits.

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use okstra::{Discussion, Draft, Duty, Error, Failure, Job, Question, Recovery, Revision, Scope};
use serde::Serialize;
use serde_json::{Value, json};

use crate::answers::{assert_none, differences};
use crate::release::Release;

/// Spelt out, so that a change to `okstra::Result` does not change the signatures below with it.
type Result<T> = std::result::Result<T, Error>;
type MaybeText<'a> = Option<&'a str>;

const _: fn(okstra::Result<u8>) -> Result<u8> = |result| result;
const _: fn(okstra::Result<u8, String>) -> std::result::Result<u8, String> = |result| result;
const _: fn() -> ExitCode = okstra::main;

const _: fn(&Discussion) -> &str = Discussion::key;
const _: fn(&mut Discussion, Option<SystemTime>) = Discussion::set_time;
const _: fn(&mut Discussion, MaybeText) = Discussion::set_user_name;
const _: fn(&Discussion, &str, &[&str]) -> Result<()> = Discussion::start;
const _: fn(&Discussion, &str, &str) -> Result<()> = Discussion::confirm_subject;
const _: fn(&Discussion, &str, Recovery) -> Result<()> = Discussion::recover;
const _: fn(&Discussion, &str, &str) -> Result<()> = Discussion::answer;
const _: fn(&Discussion, &str) -> Result<String> = Discussion::decide;
const _: fn(&Discussion, &str, MaybeText, MaybeText) -> Result<String> = Discussion::add_requirement;
const _: fn(&Discussion, Scope, &str) -> Result<String> = Discussion::add_scope;
const _: fn(&Discussion, &str, &str) -> Result<()> = Discussion::withdraw;
const _: fn(&Discussion) -> Result<Draft> = Discussion::draft;
const _: fn(&Discussion, &str, &str, &str) -> Result<Revision> = Discussion::confirm;
const _: fn(&Discussion, &str) -> Result<()> = Discussion::reopen;
const _: fn(&Discussion, &str) -> Result<PathBuf> = Discussion::write_brief;

// The two generic functions are called with their released bounds alone, so a further bound does not compile.
fn open(project_root: impl AsRef<Path>, task: &str) -> Result<Discussion> {
    Discussion::open(project_root, task)
}

fn research(
    discussion: &Discussion,
    worker: impl Fn(&Job) -> std::result::Result<String, String> + Sync,
) -> Result<()> {
    discussion.research(worker)
}

macro_rules! fields {
    ($owner:ty { $($field:ident: $kind:ty),+ $(,)? }) => {
        $(const _: fn($owner) -> $kind = |owner| owner.$field;)+
    };
}

fields!(Job { worker: String, worker_id: String, duty: Duty, instruction: String });
fields!(Draft {
    version: String,
    phase: String,
    text: String,
    questions: Vec<Question>,
    failures: Vec<Failure>,
    completion_errors: Vec<String>,
    json: String,
});
fields!(Question { id: String, text: String, options: Vec<String>, recommended: Option<String> });
fields!(Failure { id: String, worker_id: String, reason: String });
fields!(Revision { id: String, digest: String, path: PathBuf });
fields!(Error { code: String, message: String, hints: Vec<String> });

const _: [Duty; 3] = [Duty::Research, Duty::Verify, Duty::Question];
const _: [Scope; 2] = [Scope::InScope, Scope::Excluded];
const _: [Recovery; 3] = [Recovery::Retry, Recovery::Replace, Recovery::Reduce];

const fn has_common_traits<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}

const fn has_choice_traits<T: Copy + Eq>() {}

const fn has_error_traits<T: std::error::Error + Display + Serialize>() {}

const _: () = {
    has_common_traits::<Discussion>();
    has_common_traits::<Draft>();
    has_common_traits::<Duty>();
    has_common_traits::<Error>();
    has_common_traits::<Failure>();
    has_common_traits::<Job>();
    has_common_traits::<Question>();
    has_common_traits::<Recovery>();
    has_common_traits::<Revision>();
    has_common_traits::<Scope>();
    has_choice_traits::<Duty>();
    has_choice_traits::<Recovery>();
    has_choice_traits::<Scope>();
    has_error_traits::<Error>();
};

#[test]
fn the_library_reads_a_frozen_draft() {
    for release in Release::all() {
        let shop = release.open();
        let draft = open(&shop.root, "outage").unwrap().draft().unwrap();

        let released = release.answer(&shop, "discussion draft outage");
        assert_none(&differences("json", &released, &serde_json::from_str::<Value>(&draft.json).unwrap()));
        assert_eq!(draft.version, released["draftVersion"]);
        assert_eq!(draft.failures[0].id, "X-0001");
    }
}

#[test]
fn the_library_finishes_the_unfinished_cycle() {
    for release in Release::all() {
        let shop = release.open();
        let discussion = open(&shop.root, "quotas").unwrap();
        assert_eq!(discussion.draft().unwrap().phase, "researching");

        research(&discussion, |job| {
            assert_eq!(job.duty, Duty::Verify, "the stored results are not asked for again");
            Ok(json!({"verdicts": []}).to_string())
        })
        .unwrap();

        assert_eq!(discussion.draft().unwrap().phase, "awaiting-user");
    }
}
