//! The duties of a discussion's workers, and how the reply to each is read.

use serde::Deserialize;

use super::instruction::RESEARCH_EXAMPLE;
use crate::base::error::Result;
use crate::engine::citation::Source;
use crate::engine::ledger::Duties;
use crate::engine::reply::{self, RawFinding, RawQuestion, Unusable, Words, stored_text, stored_texts};
use crate::model::{Ballot, DEFAULT_LABEL, Duty, Name, ProposedRequirement, ResearchReply, WorkerReply};

impl Duties for Duty {
    type Reply = WorkerReply;

    fn read_reply(self, printed: &str, source: &mut Source) -> Result<WorkerReply, Unusable> {
        Ok(match self {
            Self::Research => WorkerReply::Research(Box::new(research_reply(printed, source)?)),
            Self::Verify => WorkerReply::Verdicts(reply::ballots(printed, source)?),
            Self::Question | Self::Report => WorkerReply::Text(reply::prose(printed, source)?),
        })
    }

    fn ballots(reply: &WorkerReply) -> Option<&[Ballot]> {
        if let WorkerReply::Verdicts(ballots) = reply { Some(ballots) } else { None }
    }

    fn count(reply: &WorkerReply) -> Option<usize> {
        match reply {
            WorkerReply::Research(reply) => Some(reply.findings.len()),
            WorkerReply::Verdicts(ballots) => Some(ballots.len()),
            WorkerReply::Text(_) => None,
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Research"))]
#[serde(rename_all = "camelCase")]
pub(crate) struct RawResearch {
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    findings: Vec<RawFinding>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    questions: Option<Vec<RawQuestion>>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    requirements: Option<Vec<RawRequirement>>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    in_scope: Option<Vec<Words>>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    excluded: Option<Vec<Words>>,
    #[cfg_attr(test, schemars(length(max = reply::LIST_LIMIT)))]
    alternatives: Option<Vec<Words>>,
    direction: Option<Words>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Requirement"))]
#[serde(rename_all = "camelCase", expecting = "a requirement with a text")]
struct RawRequirement {
    text: Words,
    verify: Option<Words>,
    applies_to: Option<Words>,
}

pub fn research_reply(printed: &str, source: &mut Source) -> Result<ResearchReply, Unusable> {
    let raw: RawResearch = reply::the_object(printed, &["findings"], RESEARCH_EXAMPLE)?;
    let root = &source.root.clone();
    let requirement = |raw: RawRequirement| {
        let applies_to =
            stored_text(raw.applies_to, root).map(|label| Name::nearest(label.trim(), DEFAULT_LABEL));
        Some(ProposedRequirement {
            text: stored_text(Some(raw.text), root)?,
            verify: stored_text(raw.verify, root),
            applies_to,
        })
    };
    Ok(ResearchReply {
        findings: reply::findings(raw.findings, source)?,
        questions: raw.questions.into_iter().flatten().filter_map(|raw| reply::question(raw, root)).collect(),
        requirements: raw.requirements.into_iter().flatten().filter_map(requirement).collect(),
        in_scope: stored_texts(raw.in_scope, root),
        excluded: stored_texts(raw.excluded, root),
        alternatives: stored_texts(raw.alternatives, root),
        direction: stored_text(raw.direction, root),
    })
}
