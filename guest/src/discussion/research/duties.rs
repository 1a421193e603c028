//! The duties of a discussion's workers, and how the reply to each is read.

use super::research_reply::research_reply;
use crate::base::error::Result;
use crate::discussion::editor::replies;
use crate::engine::citation::Source;
use crate::engine::ledger::Duties;
use crate::engine::reply::{self, Unusable};
use crate::model::{Ballot, Duty, ItemKind, WorkerReply};

impl Duties for Duty {
    type Reply = WorkerReply;

    fn read_reply(self, printed: &str, source: &mut Source) -> Result<WorkerReply, Unusable> {
        Ok(match self {
            Self::Research => WorkerReply::Research(Box::new(research_reply(printed, source)?)),
            Self::Verify => WorkerReply::Verdicts(reply::ballots(printed, source)?),
            Self::Merge => WorkerReply::Grouping(replies::grouping(printed)?),
            Self::Draft => WorkerReply::List(Box::new(replies::list(printed, &source.root)?)),
            Self::Question | Self::Report => WorkerReply::Text(reply::prose(printed, source)?),
        })
    }

    fn ballots(reply: &WorkerReply) -> Option<&[Ballot]> {
        if let WorkerReply::Verdicts(ballots) = reply { Some(ballots) } else { None }
    }

    fn reply_of(ballots: Vec<Ballot>) -> WorkerReply {
        WorkerReply::Verdicts(ballots)
    }

    fn count(reply: &WorkerReply) -> Option<usize> {
        match reply {
            WorkerReply::Research(reply) => Some(reply.findings.len()),
            WorkerReply::Verdicts(ballots) => Some(ballots.len()),
            WorkerReply::Grouping(grouping) => Some(grouping.findings.len()),
            WorkerReply::List(list) => {
                Some(list.items.iter().filter(|it| it.wording.kind == ItemKind::Requirement).count())
            }
            WorkerReply::Text(_) => None,
        }
    }
}
