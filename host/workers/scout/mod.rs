//! Scout, the built-in worker: it searches the project for the user's words and does not reason.
//!
//! `query` picks the words, `scan` finds them in the `sources`, `rank` scores the files and `findings` cites
//! the best. `framing` has the questions and proposals, which never depend on the project, and
//! `statements` finds the proposals in a text.

mod findings;
mod framing;
mod query;
mod rank;
mod role;
mod scan;
mod sources;
mod statements;
mod syntax;
#[cfg(test)]
mod tests;
mod words;

use std::path::Path;

use serde::Deserialize;
use serde_json::json;

pub use self::framing::Proposals;
use self::query::Query;
use crate::base::error::Result;
use crate::model::start_input;

const RESEARCH_PLACES: usize = 10;
const ANSWER_PLACES: usize = 5;
const DISCLAIMER: &str = "Scout searches for words and does not reason";

/// What the discussion holds so far. Everything but the questions put to the user is in the user's own words.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Request {
    pub subject: String,
    pub question: String,
    /// The start inputs: a description, or the text of a start file.
    pub descriptions: Vec<String>,
    /// Deferred answers are left out.
    pub answers: Vec<Answer>,
    pub materials: Vec<String>,
    /// The questions that were already put to the user.
    pub asked: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Answer {
    pub question: String,
    pub text: String,
}

/// The `research` reply, as JSON.
pub fn research(project_root: &Path, request: &Request) -> Result<String> {
    // Who is affected says nothing about where the code is.
    let answers =
        request.answers.iter().filter(|answer| !framing::same_words(&answer.question, framing::AFFECTED));
    let descriptions: Vec<_> = request.descriptions.iter().map(|it| start_input::without_notes(it)).collect();
    let context: Vec<&str> = [&request.question]
        .into_iter()
        .chain(&descriptions)
        .chain(&request.materials)
        .chain(answers.map(|answer| &answer.text))
        .map(String::as_str)
        .collect();
    let mut reply = json!(proposals(request));
    reply["findings"] =
        json!(findings::search(project_root, &Query::new(&request.subject, &context), RESEARCH_PLACES)?);
    reply["questions"] = json!(framing::questions(request));
    Ok(reply.to_string())
}

/// Returns the `verify` reply, as JSON. Scout cannot judge a claim, so it calls every finding unverifiable.
pub fn verify(finding_ids: &[String]) -> String {
    let reason = format!("{DISCLAIMER}, so it cannot judge a claim.");
    let verdict = |id| json!({"finding": id, "verdict": "unverifiable", "reason": reason});
    json!({"verdicts": finding_ids.iter().map(verdict).collect::<Vec<_>>()}).to_string()
}

/// The reply to a direct question, as plain text.
pub fn answer(project_root: &Path, question: &str, request: &Request) -> Result<String> {
    let places = findings::search(project_root, &Query::new(question, &[&request.subject]), ANSWER_PLACES)?;
    if places.is_empty() {
        return Ok(format!("{DISCLAIMER}. It found none of these words; try those that the code would use."));
    }
    let mut text = format!("{DISCLAIMER}. These places match your question or the subject:");
    for place in places {
        text += &format!("\n\n{}", place.summary);
        for citation in place.evidence {
            text += &format!("\n  {}:{}  {}", citation.path, citation.line, citation.quote);
        }
    }
    Ok(text)
}

/// The requirements and scope that follow from the request, in the user's own words only.
pub fn proposals(request: &Request) -> Proposals {
    framing::proposals(request)
}
