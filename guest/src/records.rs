//! The records of `records.jsonl`, format 1. Revisions embed these types, so their keys are frozen: a new key
//! must be left out when it is absent.

use crate::error::words;
use crate::ids::{AnswerId, ConfirmationId, CycleId, DecisionId, FailureId, QuestionId, RecordId, ResultId};
use crate::log::kinds;
use crate::names::Name;

pub const USER: &str = "user";
pub const LEADER: &str = "leader";

kinds!(Event in "discussion/records.jsonl" {
    Started(Start) = 'S' "start",
    SubjectConfirmed(Subject) = 'T' "subject",
    Asked(Question) = 'Q' "question",
    Answered(Answer) = 'A' "answer",
    Decided(Decision) = 'D' "decision",
    MaterialAdded(Material) = 'M' "material",
    CycleOpened(Cycle) = 'R' "cycle",
    Researched(Box<Research>) = 'W' "result",
    Failed(Failure) = 'X' "failure",
    Recovered(Recovery) = 'P' "recovery",
    Claimed(Claim) = 'K' "claim",
    CycleClosed(Close) = 'E' "close",
    RequirementAdded(Requirement) = 'N' "requirement",
    ScopeAdded(ScopeEntry) = 'B' "scope",
    Withdrawn(Withdrawal) = 'U' "withdrawal",
    Confirmed(Confirmation) = 'F' "confirmation",
    Published(Publication) = 'V' "publication",
    Reopened(Reopen) = 'O' "reopen",
});

/// Declares the plain data that is stored or shown, with camelCase keys.
macro_rules! data {
    ($($item:item)+) => {
        $(
            #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
            #[cfg_attr(test, derive(schemars::JsonSchema))]
            #[serde(rename_all = "camelCase")]
            $item
        )+
    };
}
pub(crate) use data;

words!(StartForm, "a form of start input" { Description = "description", Link = "link" });
words!(
    /// An accepted recommendation is never presented as the user's own words.
    Basis, "a basis" {
    OwnWords = "own-words",
    ChosenOption = "chosen-option",
    AcceptedRecommendation = "accepted-recommendation",
    Deferred = "deferred",
});
words!(MaterialKind, "a kind of material" { Evidence = "evidence", Alternative = "alternative" });
words!(ScopeKind, "a kind of scope" { InScope = "in-scope", Excluded = "excluded" });
words!(Stage, "a stage" { Start = "start", AfterRetries = "after-retries" });
words!(Choice, "a way to recover" { Retry = "retry", Replace = "replace", Reduce = "reduce" });
words!(Check, "a check" { Confirmed = "confirmed", Moved = "moved", NotFound = "not-found", Unchecked = "unchecked" });
words!(Vote, "a verdict" { Agree = "agree", Disagree = "disagree", Unverifiable = "unverifiable" });
words!(Classification, "a classification" {
    Agreed = "agreed",
    Contested = "contested",
    Refuted = "refuted",
    Unverified = "unverified",
});
words!(Channel, "a channel" { Terminal = "terminal", Elicitation = "elicitation", Command = "command" });

data! {
    pub struct Start {
        pub form: StartForm,
        /// The description, the URL or the project-relative path.
        pub text: String,
        /// A file's text at the time, since the file will change.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub content: Option<String>,
    }

    pub struct Subject {
        pub subject: String,
        pub question: String,
    }

    pub struct Question {
        pub text: String,
        /// The worker that is asked; none for the user.
        pub addressee: Option<Member>,
        pub options: Vec<String>,
        pub recommended: Option<String>,
    }

    pub struct Answer {
        pub question: QuestionId,
        pub text: String,
        pub basis: Basis,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub supersedes: Option<AnswerId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub reason: Option<String>,
    }

    pub struct Decision {
        pub text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub supersedes: Option<DecisionId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub reason: Option<String>,
    }

    pub struct Material {
        pub material_kind: MaterialKind,
        pub text: String,
    }

    #[derive(PartialEq)]
    pub struct Member {
        pub id: String,
        pub provider: String,
        pub model: Option<String>,
    }

    pub struct Cycle {
        pub inputs: Vec<RecordId>,
        pub roster: Vec<Member>,
        /// Results of an unfinished cycle before this one, which take part under their own authors.
        pub carried: Vec<ResultId>,
        pub rounds: u32,
        /// Starts the names of this cycle's files, so that two git branches do not write the same ones.
        pub stem: String,
        pub instruction_path: String,
        pub instruction_digest: String,
    }

    /// One analyser's validated reply. The analyser is the record's author.
    pub struct Research {
        pub cycle: CycleId,
        pub path: String,
        pub protection: String,
        pub reply: ResearchReply,
    }

    #[derive(Default)]
    pub struct ResearchReply {
        pub findings: Vec<Finding>,
        pub questions: Vec<ProposedQuestion>,
        pub requirements: Vec<ProposedRequirement>,
        pub in_scope: Vec<String>,
        pub excluded: Vec<String>,
        pub alternatives: Vec<String>,
        pub direction: Option<String>,
    }

    pub struct Finding {
        pub summary: String,
        pub evidence: Vec<Citation>,
    }

    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub struct Citation {
        pub path: Option<String>,
        pub line: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub url: Option<String>,
        pub quote: String,
        pub check: Check,
        /// Where a moved quote really is.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub found_line: Option<u32>,
    }

    pub struct ProposedQuestion {
        pub text: String,
        pub options: Vec<String>,
        pub recommended: Option<String>,
    }

    pub struct ProposedRequirement {
        pub text: String,
        pub verify: Option<String>,
        pub applies_to: Option<Name>,
    }

    /// Of a cycle's research or of a direct question.
    pub struct Failure {
        pub cycle: Option<CycleId>,
        pub question: Option<QuestionId>,
        pub worker: String,
        pub stage: Stage,
        pub attempts: u32,
        pub cause: String,
        pub reason: String,
        pub remedy: String,
    }

    pub struct Recovery {
        pub failure: FailureId,
        pub choice: Choice,
    }

    pub struct Claim {
        pub cycle: CycleId,
        pub finding: String,
        pub summary: String,
        pub origin_author: String,
        pub discovered_by: Vec<String>,
        pub classification: Classification,
        pub evidence: Vec<Citation>,
        pub verdicts: Vec<Verdict>,
    }

    pub struct Verdict {
        pub verifier: String,
        pub verdict: Vote,
        pub reason: String,
        pub evidence: Vec<Citation>,
        pub round: u32,
    }

    pub struct Close {
        pub cycle: CycleId,
        pub state_path: String,
        pub state_digest: String,
        pub stop_reason: String,
        pub verifier_failures: Vec<VerifierFailure>,
        /// The workers' questions that the cycle had no room for.
        pub unasked_questions: Vec<ProposedQuestion>,
    }

    pub struct VerifierFailure {
        pub verifier: String,
        pub round: u32,
        pub reason: String,
    }

    pub struct Requirement {
        pub text: String,
        /// None for a requirement of every follow-up.
        pub applies_to: Option<Name>,
    }

    pub struct ScopeEntry {
        pub scope_kind: ScopeKind,
        pub text: String,
    }

    pub struct Withdrawal {
        pub item: RecordId,
        pub reason: String,
    }

    pub struct Confirmation {
        pub draft_version: String,
        pub direction: String,
        pub risk_confirmation: String,
        pub channel: Channel,
    }

    pub struct Publication {
        pub confirmation: ConfirmationId,
        pub revision_id: String,
        pub sequence: u32,
        pub path: String,
        pub content_digest: String,
    }

    pub struct Reopen {
        pub revision_id: String,
        pub reason: String,
    }
}

impl Citation {
    pub fn grounds(&self) -> bool {
        matches!(self.check, Check::Confirmed | Check::Moved)
    }

    /// `path:line` where the quote really is, or the URL.
    pub fn place(&self) -> String {
        match (&self.path, self.found_line.or(self.line)) {
            (Some(path), Some(line)) => format!("{path}:{line}"),
            (path, _) => path.as_ref().or(self.url.as_ref()).cloned().unwrap_or_default(),
        }
    }
}

pub fn is_grounded(evidence: &[Citation]) -> bool {
    evidence.iter().any(Citation::grounds)
}

/// Stands between a requirement and the way to observe it.
pub const VERIFY_MARK: &str = "— verify:";

/// A requirement's statement, and how it is observed where its text says so. Any dash will do, since few keyboards
/// have the long one.
pub fn split_verify(text: &str) -> (&str, Option<&str>) {
    let around = |(at, word): (usize, &str)| {
        let (before, how) = (text[..at].trim_end(), text[at + word.len()..].trim());
        let statement = before.trim_end_matches(['—', '–', '-']);
        let has_dash = before.ends_with('—') || statement.ends_with(char::is_whitespace);
        has_dash.then_some((statement.trim(), how))
    };
    match text.to_ascii_lowercase().rmatch_indices("verify:").find_map(around) {
        Some((statement, how)) if !how.is_empty() => (statement, Some(how)),
        _ => (text.trim(), None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_dash_sets_the_way_to_verify_apart() {
        for mark in [" — verify: ", "—verify:", " -- verify: ", " - Verify: ", " – VERIFY:"] {
            assert_eq!(split_verify(&format!("한도 100{mark}a 429")), ("한도 100", Some("a 429")), "{mark}");
        }
        for whole in ["Users re-verify: daily", "We verify: all", "Allow 100 — verify:"] {
            assert_eq!(split_verify(whole), (whole, None));
        }
    }
}
