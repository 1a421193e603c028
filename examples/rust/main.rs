//! Takes the discussion in `discussion.json` from its start to a brief, through the `okstra` library.
//!
//! Usage: `cargo run --example rust -- PROJECT`

use std::path::Path;

use anyhow::{Context, Result};
use okstra::{Discussion, Duty, Job};
use serde_json::Value;

fn main() -> Result<()> {
    let project = std::env::args_os().nth(1).context("usage: cargo run --example rust -- PROJECT")?;
    println!("{}", discuss(project.as_ref())?);
    Ok(())
}

/// Returns the revision's digest.
pub fn discuss(project: &Path) -> Result<String> {
    let script: Value = serde_json::from_str(include_str!("../discussion.json"))?;
    let text = |key: &str| script[key].as_str().unwrap_or_default();
    let workers: Vec<&str> =
        script["workers"].as_array().into_iter().flatten().flat_map(Value::as_str).collect();

    let mut discussion = Discussion::open(project, text("task"))?;
    discussion.set_time(Some(text("now").parse::<jiff::Timestamp>()?.into()));
    discussion.set_user_name(Some(text("userName")));

    discussion.start_with_editor(text("start"), &workers, text("editor"))?;
    discussion.confirm_subject(text("subject"), text("question"))?;
    // A real host passes `job.instruction` to a model.
    let worker = |job: &Job| {
        let duty = match job.duty {
            Duty::Verify => "verify",
            Duty::Merge => "merge",
            Duty::Draft => "draft",
            _ => "research",
        };
        Ok(script["replies"][&job.worker][duty].to_string())
    };
    discussion.research(worker)?;
    for question in discussion.draft()?.questions {
        discussion.answer(&question.id, text("answer"))?;
    }
    discussion.propose(worker)?;
    // A real host shows `proposed`, and accepts only on the user's word.
    discussion.accept(&discussion.draft()?.version, &[])?;
    discussion.add_requirement(text("requirement"), Some(text("verify")), Some(text("followUp")))?;

    // A real host shows `draft.text`, and confirms only on the user's word.
    let draft = discussion.draft()?;
    let revision = discussion.confirm(&draft.version, text("direction"), text("riskConfirmation"))?;
    discussion.write_brief(text("followUp"))?;
    Ok(revision.digest)
}
