//! The user's waiver of a requirement that is not shown to be met, or of a defect.

use super::consent::{Terms, Wish};
use super::opening::TaskName;
use crate::app::lifecycle::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::text::{join, one_line, same_name, shell_word};
use crate::fronts::mcp::calls::arguments;
use crate::fronts::mcp::inputs::given;
use crate::fronts::wording::changes::indented;
use crate::model::lifecycle::{RequirementVerdict, TaskStatus, VerificationRow};

arguments! {
    pub struct Waive {
        #[serde(default)]
        task: TaskName,
        /// A requirement's id, such as N-0001.
        requirement: Option<String>,
        /// A defect's id, such as D-0001.
        defect: Option<String>,
        /// Why the user accepts it, in their words.
        reason: String,
    }
}

/// One thing that stands against a verdict.
struct Objection {
    kind: &'static str,
    id: String,
    lines: Vec<String>,
}

fn nothing_to_waive(message: impl Into<String>) -> Error {
    Error::new("nothing-to-waive", message)
}

fn requirement(status: &TaskStatus, id: &str) -> Result<Objection> {
    let row = status.requirements.iter().find(|row| same_name(&row.requirement.id, id));
    match row.and_then(|row| Some((row, row.verdict?))) {
        Some((row, verdict @ (RequirementVerdict::Unmet | RequirementVerdict::Unverifiable))) => {
            let found = [row.requirement.text.clone(), format!("It is {verdict}.")];
            let lines = found.into_iter().chain(row.reasons.iter().cloned()).collect();
            Ok(Objection { kind: "requirement", id: row.requirement.id.clone(), lines })
        }
        Some((row, verdict)) => Err(nothing_to_waive(format!("{} is {verdict}.", row.requirement.id))),
        None => Err(nothing_to_waive(format!("The verification has judged no requirement {id}."))),
    }
}

fn defect(verification: &VerificationRow, id: &str) -> Result<Objection> {
    let defects = verification.defects.iter().filter_map(|defect| Some((defect.id.as_ref()?, defect)));
    let Some((own_id, _)) = defects.clone().find(|(own_id, _)| same_name(own_id, id)) else {
        return Err(nothing_to_waive(format!("No defect {id} stands against the verdict.")));
    };
    // Several reviewers' defects at one place share an id, and a waiver covers them all.
    let lines = defects.filter(|(other, _)| *other == own_id).flat_map(|(_, defect)| {
        let places =
            defect.evidence.iter().map(|citation| format!("At {}: {}", citation.place(), citation.quote));
        [defect.summary.clone()].into_iter().chain(places)
    });
    Ok(Objection { kind: "defect", id: own_id.clone(), lines: lines.collect() })
}

impl Wish for Waive {
    fn task(&self) -> &TaskName {
        &self.task
    }

    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms> {
        let (status, reason) = (lifecycle.status()?, self.reason.trim().to_string());
        if reason.is_empty() {
            return Err(
                Error::new("empty-text", "The reason is empty.").hint("Ask the user why they accept it.")
            );
        }
        let Some(verification) = status.verification.as_ref().filter(|_| status.verdict.is_some()) else {
            return Err(nothing_to_waive("There is no verdict yet."));
        };
        let Objection { kind, id, lines } = match (given(&self.requirement), given(&self.defect)) {
            (Some(id), None) => requirement(&status, id)?,
            (None, Some(id)) => defect(verification, id)?,
            _ => return Err(Error::usage("Give exactly one of requirement and defect.")),
        };
        let mut flags = format!("--{kind}={} --reason={}", shell_word(&id), shell_word(&reason));
        if kind == "requirement" {
            flags += &format!(" --commit {}", shell_word(&verification.commit));
        }
        Ok(Terms {
            review: format!(
                "Waive the {kind} {id} of {}?\n\n{}\n\nThat was found in the commit {}. Once waived, it no longer \
                 stands against a verdict. The report and the pull request show it, with your reason:\n      {}",
                status.task_key.shown(),
                join(lines.iter().map(|line| format!("  {}", one_line(line))), "\n"),
                verification.commit,
                indented(&reason)
            ),
            agreement: "Waive it, for this reason",
            verb: "task waive",
            flags,
            grant: Box::new(move |lifecycle, _| lifecycle.waive(kind, &id, &reason).map(drop)),
        })
    }
}
