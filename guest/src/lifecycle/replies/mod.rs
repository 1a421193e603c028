//! How the reply to each duty is read. Each form has an example, which its instruction ends with.
//!
//! A reply that repeats three or more words of its example is refused as a copy. So whatever an honest reply may
//! share with an example, such as a command or the name of a phase, has at most two.

pub mod diagnose;
pub mod discover;
pub mod findings;
pub mod implement;
pub mod options;
pub mod plan;
pub mod review;

pub use self::plan::item_id;
use crate::discussion::editor::replies::grouping;
use crate::engine::citation::Source;
use crate::engine::ledger::Duties;
use crate::engine::reply::{self, List, RawQuestion, Unusable};
use crate::model::Ballot;
use crate::model::lifecycle::{Duty, Question, Reply};

impl Duties for Duty {
    type Reply = Reply;

    fn read_reply(self, printed: &str, source: &mut Source) -> Result<Reply, Unusable> {
        match self {
            Self::Research | Self::Critique => findings::read(printed, source),
            Self::Merge => grouping(printed).map(Reply::Grouping),
            // The engine reads the verdicts on findings itself, so these are on a plan.
            Self::Verify => plan::verdicts(printed, source),
            Self::Discover => discover::read(printed, &source.root),
            Self::Diagnose => diagnose::read(printed, source),
            Self::Options => options::read(printed, &source.root),
            Self::Plan => plan::read(printed, &source.root),
            Self::Implement => implement::read(printed, &source.root),
            Self::Review => review::read(printed, source),
        }
    }

    fn ballots(reply: &Reply) -> Option<&[Ballot]> {
        if let Reply::Verdicts(ballots) = reply { Some(ballots) } else { None }
    }

    fn reply_of(ballots: Vec<Ballot>) -> Reply {
        Reply::Verdicts(ballots)
    }

    fn count(reply: &Reply) -> Option<usize> {
        match reply {
            Reply::Findings { findings, .. } => Some(findings.len()),
            Reply::Grouping(grouping) => Some(grouping.findings.len()),
            Reply::Verdicts(ballots) => Some(ballots.len()),
            Reply::Options { options, .. } => Some(options.len()),
            Reply::Plan { map, .. } => Some(map.stages.len()),
            Reply::Review(review) => Some(review.requirements.len()),
            Reply::Discovery { .. }
            | Reply::Diagnosis { .. }
            | Reply::DirectionInvalidated(_)
            | Reply::Implementation(_) => None,
        }
    }
}

fn questions(raw: List<RawQuestion>, root: &str) -> Vec<Question> {
    let read = raw.into_iter().filter_map(|raw| reply::question(raw, root));
    read.map(|it| Question { text: it.text, options: it.options, recommended: it.recommended }).collect()
}

/// A command runs in other worktrees than the one that its author saw, so it must not name that one.
fn command(written: Option<String>, root: &str) -> Result<Option<String>, Unusable> {
    let written = written.filter(|command| !is_nothing(command));
    let Some(command) = reply::stored_text(written.map(Into::into), root) else { return Ok(None) };
    if root.len() > 1 && command.contains(root) {
        return Err(
            "a command names the working folder by its full path; each starts in the project's root".into()
        );
    }
    Ok(Some(command.trim().into()))
}

/// What a model writes for a key that it should have left out.
fn is_nothing(text: &str) -> bool {
    ["", "none", "n/a", "null", "-"].contains(&&*crate::base::text::gist(text))
}
