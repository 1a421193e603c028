//! The follow-up labels, the requirements and the scope: nothing enters the draft but by the user's reply.

use std::collections::BTreeSet;

use console::Style;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::bookmark::Stage;
use super::prompt::{accepts, declines};
use super::{Facilitator, Step, not_a_choice};
use crate::app::dispatch::scouting;
use crate::base::error::Result;
use crate::base::text::{fold_name, same_name};
use crate::client::json::Model;
use crate::client::task::call;
use crate::workers::{SCOUT, scout};

const DEFAULT_LABEL: &str = "implementation";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Requirement,
    InScope,
    Excluded,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Requirement, Self::InScope, Self::Excluded];

    pub fn title(self) -> &'static str {
        match self {
            Self::Requirement => "Requirement",
            Self::InScope => "In scope",
            Self::Excluded => "Excluded",
        }
    }

    fn scope_kind(self) -> Option<&'static str> {
        match self {
            Self::Requirement => None,
            Self::InScope => Some("in-scope"),
            Self::Excluded => Some("excluded"),
        }
    }

    pub fn items(self, draft: &Value) -> impl Iterator<Item = &Value> {
        draft
            .list("requirements")
            .iter()
            .chain(draft.list("scope"))
            .filter(move |item| item.maybe("kind") == self.scope_kind())
    }

    /// Each as `{text, verify, appliesTo}`.
    fn proposed(self, proposals: &Value) -> Vec<Value> {
        let entries = |key| proposals.texts(key).into_iter().map(|text| json!({ "text": text })).collect();
        match self {
            Self::Requirement => proposals.list("requirements").to_vec(),
            Self::InScope => entries("inScope"),
            Self::Excluded => entries("excluded"),
        }
    }
}

pub fn labels_of<'a>(items: impl Iterator<Item = &'a Value>) -> Vec<String> {
    distinct(items.filter_map(|item| item.maybe("appliesTo")))
}

fn distinct<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    labels.filter(|label| seen.insert(fold_name(label))).map(String::from).collect()
}

pub fn with_label(item: &Value) -> String {
    item.maybe("appliesTo")
        .map_or(item.text("text").into(), |label| format!("{} (for {label})", item.text("text")))
}

enum Verdict {
    /// With the end state that the user picked in place of `EB`.
    Keep(Option<&'static str>),
    Change(String),
    Drop,
}

impl Facilitator {
    /// Scout proposes from the user's own words, so it is asked again now that there are answers.
    fn proposals(&self) -> Vec<(Kind, Value)> {
        let roster = self.draft.list("cycles").last().map_or(&[][..], |cycle| cycle.list("roster"));
        let has_scout =
            self.draft["reopened"].is_null() && roster.iter().any(|worker| worker["provider"] == SCOUT);
        let from_answers =
            if has_scout { json!(scout::proposals(&scouting::request(&self.draft))) } else { Value::Null };
        let mut open = Vec::new();
        for kind in Kind::ALL {
            let answered = self.bookmark.answered_proposals.iter().filter(|(of, _)| *of == kind);
            let own = kind.items(&self.draft).map(|item| item.text("text").to_string());
            let mut seen: BTreeSet<_> = answered.map(|(_, text)| text.clone()).chain(own).collect();
            let proposed = [&from_answers, &self.draft["proposals"]]
                .into_iter()
                .flat_map(|source| kind.proposed(source));
            open.extend(
                proposed.filter(|it| seen.insert(it.text("text").into())).map(|proposal| (kind, proposal)),
            );
        }
        open
    }

    pub(super) fn choose_labels(&mut self) -> Step {
        let (proposals, links) = (self.proposals(), self.task.links()?);
        let own = labels_of(
            self.draft.list("requirements").iter().chain(proposals.iter().map(|(_, proposal)| proposal)),
        );
        let linked = links
            .list("links")
            .iter()
            .filter(|link| link["state"] != "retired")
            .filter_map(|link| link.maybe("followUp"));
        let known = distinct(self.bookmark.labels.iter().chain(&own).map(String::as_str).chain(linked));
        self.screen.heading("Follow-ups");
        self.screen.say("Each label gets a brief of its own. To split the work, name several: api docs");
        let typed = self.text_or(&if known.is_empty() { DEFAULT_LABEL.into() } else { known.join(" ") })?;
        let labels = distinct(typed.split([' ', ',']).filter(|label| !label.is_empty()));
        for label in &labels {
            // A label names the follow-up's task, so the rules for a task's name say whether it will do.
            self.task.project.task_or_new(&format!("{}:any:{label}", self.task.project_id()))?;
        }
        self.remember(|bookmark| (bookmark.labels, bookmark.stage) = (labels, Stage::Review))
    }

    pub(super) fn review_items(&mut self) -> Step {
        let waits = |item: &&Value| self.bookmark.to_review.iter().any(|id| id == item.text("id"));
        let carried =
            Kind::ALL.into_iter().find_map(|kind| Some((kind, kind.items(&self.draft).find(waits)?.clone())));
        match (carried, self.proposals().as_slice()) {
            (Some((kind, item)), _) => self.review_own(kind, &item),
            (None, [(kind, proposal), later @ ..]) => self.review_proposal(*kind, proposal, later.len()),
            (None, []) => self.go_to(Stage::Add(Kind::Requirement)),
        }
    }

    fn verdict(&mut self, item: &Value, keep: &str) -> Step<Verdict> {
        self.screen.quote(&with_label(item));
        let is_verified =
            item.maybe("verify").inspect(|how| self.screen.quote(&format!("Verify: {how}"))).is_some();
        if is_verified {
            self.screen.faint("It is new behaviour, unless you say p: to be preserved, or o: an outcome");
        }
        let reply = self.prompt(&format!("Enter: {keep} · e: edit · d: drop · or type a new text"))?;
        Ok(match reply.to_lowercase().as_str() {
            word if accepts(word) || ["a", "k", "keep"].contains(&word) => Verdict::Keep(None),
            "p" if is_verified => Verdict::Keep(Some("PB")),
            "o" if is_verified => Verdict::Keep(Some("EO")),
            "d" | "drop" | "n" | "no" => Verdict::Drop,
            "e" | "edit" => Verdict::Change(self.edited(item.text("text"))?),
            word if word.chars().count() == 1 && word.is_ascii() => return Err(not_a_choice(word)),
            _ => Verdict::Change(reply),
        })
    }

    fn review_proposal(&mut self, kind: Kind, proposal: &Value, later: usize) -> Step {
        let more = if later == 0 { "the last one".into() } else { format!("{later} more after it") };
        self.screen.heading(&format!("Proposed: {} ({more})", kind.title().to_lowercase()));
        let (text, verify, end_state) = match self.verdict(proposal, "accept")? {
            Verdict::Keep(end_state) => {
                (Some(proposal.text("text").to_string()), proposal.maybe("verify"), end_state)
            }
            // The proposed way to verify was for the proposed words.
            Verdict::Change(text) => (Some(text), None, None),
            Verdict::Drop => (None, None, None),
        };
        if let Some(text) = text {
            let verify = match (verify, proposal.maybe("verify")) {
                (None, Some(proposed)) => {
                    self.screen.say("How is it verified?");
                    Some(self.text_or(proposed)?)
                }
                (verify, _) => verify.map(String::from),
            };
            let label = self.label_for(kind, proposal.maybe("appliesTo"))?;
            let id = self.record_item(kind, &text, verify.as_deref(), label.as_deref())?["record"]
                .text("id")
                .to_string();
            self.bookmark.end_states.extend(end_state.map(|kind| (id, kind.into())));
        }
        self.remember(|bookmark| bookmark.answered_proposals.push((kind, proposal.text("text").into())))
    }

    fn review_own(&mut self, kind: Kind, item: &Value) -> Step {
        let id = item.text("id");
        let carried = item
            .maybe("carriedFrom")
            .map(|from| format!(", carried from {}", crate::fronts::changes::short_revision(from)));
        self.screen.heading(&format!("{} {id}{}", kind.title(), carried.unwrap_or_default()));
        let verdict = self.verdict(item, "keep")?;
        if !matches!(&verdict, Verdict::Keep(_))
            && !matches!(&verdict, Verdict::Change(text) if text == item.text("text").trim())
        {
            self.screen.say("Why?");
            let usual =
                self.draft["reopened"].maybe("reason").unwrap_or("Changed before publication").to_string();
            let reason = self.text_or(&usual)?;
            let mut successor = Value::Null;
            if let Verdict::Change(text) = verdict {
                let label = self.label_for(kind, item.maybe("appliesTo"))?;
                successor = self.record_item(kind, &text, None, label.as_deref())?;
            }
            // The component may find that the new words are the old item.
            if successor["record"]["id"] != id {
                call!(self.task.write_as_user(), inputs.call_withdraw(id, &reason))?;
                self.screen.faint(&format!("Withdrew {id}."));
            }
        }
        self.remember(|bookmark| bookmark.to_review.retain(|waiting| waiting != id))
    }

    /// None makes it a requirement of every follow-up.
    fn label_for(&mut self, kind: Kind, suggested: Option<&str>) -> Step<Option<String>> {
        let labels = self.bookmark.labels.clone();
        let known = |name: &str| labels.iter().find(|label| same_name(label, name)).cloned();
        let suggested = suggested.and_then(known);
        if kind != Kind::Requirement || labels.len() < 2 {
            return Ok(suggested);
        }
        let choices = format!(
            "For which follow-up: {} or all? Enter: {}",
            labels.join(", "),
            suggested.as_deref().unwrap_or("all")
        );
        loop {
            match self.prompt(&choices)? {
                reply if known(&reply).is_some() => return Ok(known(&reply)),
                reply if accepts(&reply) => return Ok(suggested),
                reply if reply.eq_ignore_ascii_case("all") => return Ok(None),
                reply if !self.keyboard.is_terminal() => return Err(not_a_choice(&reply)),
                _ => {}
            }
        }
    }

    fn record_item(
        &self,
        kind: Kind,
        text: &str,
        verify: Option<&str>,
        label: Option<&str>,
    ) -> Result<Value> {
        let written = match kind.scope_kind() {
            None => call!(self.task.write_as_user(), inputs.call_add_requirement(text, verify, label)),
            Some(scope_kind) => call!(self.task.write_as_user(), inputs.call_add_scope(scope_kind, text)),
        }?;
        self.screen.faint(&format!("Recorded {}.", written["record"].text("id")));
        Ok(written)
    }

    fn first_item(&self, kind: Kind) -> String {
        let start = self.draft.list("startInputs").last().unwrap_or(&self.draft["subject"]);
        match kind {
            Kind::Requirement if start["form"] == "link" => {
                format!("Meet what {} asks for", start.text("text"))
            }
            Kind::Requirement if start["form"] == "description" => start.text("text").into(),
            Kind::Requirement | Kind::InScope => self.draft["subject"].text("subject").into(),
            Kind::Excluded => "Anything not listed as in scope".into(),
        }
    }

    pub(super) fn add_item(&mut self, kind: Kind) -> Step {
        let next = Kind::ALL.into_iter().skip_while(|it| *it != kind).nth(1).map_or(Stage::Cycle, Stage::Add);
        let text = if kind.items(&self.draft).next().is_none() {
            self.screen.heading(&format!("{}: the draft needs one", kind.title()));
            self.text_or(&self.first_item(kind))?
        } else {
            self.screen.heading(match kind {
                Kind::Requirement => "Another requirement?",
                Kind::InScope => "Anything else in scope?",
                Kind::Excluded => "Anything else to exclude?",
            });
            kind.items(&self.draft).for_each(|item| self.screen.item(item.text("id"), &with_label(item)));
            match self.prompt("Type it · Enter: no")? {
                reply
                    if ["y", "yes"].contains(&reply.to_lowercase().as_str())
                        && self.keyboard.is_terminal() =>
                {
                    self.edited("")?
                }
                reply if declines(&reply) || accepts(&reply) => return self.go_to(next),
                reply => reply,
            }
        };
        let label = self.label_for(kind, None)?;
        if !self.record_item(kind, &text, None, label.as_deref())?.is("created") {
            self.screen.detail("The draft had that already.", Style::new().dim());
            return self.go_to(next);
        }
        Ok(())
    }
}
