//! The follow-up labels, the requirements and the scope: nothing enters the draft but by the user's reply.

use std::collections::BTreeSet;

use console::Style;

use super::bookmark::Position;
use super::kind::ItemKind;
use super::prompt::{accepts, declines};
use super::{Facilitator, Flow, not_a_choice};
use crate::app::dispatch::scouting;
use crate::base::error::Result;
use crate::base::text::{fold_name, same_name};
use crate::fronts::wording::changes;
use crate::fronts::wording::review::with_label;
use crate::model::{
    DEFAULT_LABEL, EndStateKind, Item, LinkState, Name, Proposals, ProposedRequirement, RecordId, Recorded,
    StartForm,
};
use crate::workers::{SCOUT, scout};

/// The labels in the order in which they first appear, each in its first spelling.
fn distinct<'a>(labels: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    labels.filter(|label| seen.insert(fold_name(label))).map(String::from).collect()
}

/// A scope entry is shown and reviewed like a requirement that has only its text.
fn bare(text: &str) -> ProposedRequirement {
    ProposedRequirement { text: text.into(), verify: None, applies_to: None }
}

fn of_kind(proposals: &Proposals, kind: ItemKind) -> Vec<ProposedRequirement> {
    match kind {
        ItemKind::Requirement => proposals.requirements.clone(),
        ItemKind::InScope => proposals.in_scope.iter().map(|text| bare(text)).collect(),
        ItemKind::Excluded => proposals.excluded.iter().map(|text| bare(text)).collect(),
    }
}

enum ItemChoice {
    /// With the end state that the user picked in place of `EB`.
    Keep(Option<EndStateKind>),
    Change(String),
    Drop,
}

impl Facilitator {
    /// Scout proposes from the user's own words, so it is asked again now that there are answers.
    fn scouts_proposals(&self) -> Proposals {
        let content = &self.draft.content;
        let has_scout =
            content.cycles.last().is_some_and(|cycle| cycle.roster.iter().any(|it| it.provider == SCOUT));
        if !has_scout || self.draft.reopened.is_some() {
            return Proposals::default();
        }
        let scout::Proposals { requirements, in_scope, excluded } =
            scout::proposals(&scouting::request(content));
        let requirements =
            requirements.into_iter().map(|it| ProposedRequirement { verify: it.verify, ..bare(&it.text) });
        Proposals { requirements: requirements.collect(), in_scope, excluded, ..Proposals::default() }
    }

    /// The proposals that the user has not answered yet.
    fn proposals(&self) -> Vec<(ItemKind, ProposedRequirement)> {
        let (from_scout, mut open) = (self.scouts_proposals(), Vec::new());
        for kind in ItemKind::ALL {
            let answered = self.bookmark.answered_proposals.iter().filter(|(of, _)| *of == kind);
            let own = kind.items(&self.draft).map(|item| item.text.clone());
            let mut seen: BTreeSet<_> = answered.map(|(_, text)| text.clone()).chain(own).collect();
            let proposed =
                [&from_scout, &self.draft.proposals].into_iter().flat_map(|source| of_kind(source, kind));
            open.extend(proposed.filter(|it| seen.insert(it.text.clone())).map(|proposal| (kind, proposal)));
        }
        open
    }

    pub(super) fn choose_labels(&mut self) -> Flow {
        let (proposals, links) = (self.proposals(), self.task.links()?.links);
        let proposed = proposals.iter().filter_map(|(_, proposal)| proposal.applies_to.as_ref());
        let linked = links
            .iter()
            .filter(|link| link.state != LinkState::Retired)
            .filter_map(|link| link.follow_up.as_ref());
        let named = self.draft.content.labels().into_iter().chain(proposed).chain(linked).map(Name::as_str);
        let known = distinct(self.bookmark.labels.iter().map(String::as_str).chain(named));
        self.screen.heading("Follow-ups");
        self.screen.say("Each label gets a brief of its own. To split the work, name several: api docs");
        let typed = self.text_or(&if known.is_empty() { DEFAULT_LABEL.into() } else { known.join(" ") })?;
        let labels = distinct(typed.split([' ', ',']).filter(|label| !label.is_empty()));
        for label in &labels {
            // A label names the follow-up's task, so the rules for a task's name say whether it will do.
            self.task.project.task_or_new(&format!("{}:any:{label}", self.task.key.project))?;
        }
        self.remember(|bookmark| (bookmark.labels, bookmark.position) = (labels, Position::Review))
    }

    pub(super) fn review_items(&mut self) -> Flow {
        let waits = |item: &&Item| self.bookmark.to_review.contains(&item.id);
        let carried = ItemKind::ALL
            .into_iter()
            .find_map(|kind| Some((kind, kind.items(&self.draft).find(waits)?.clone())));
        match (carried, self.proposals().as_slice()) {
            (Some((kind, item)), _) => self.review_own(kind, &item),
            (None, [(kind, proposal), later @ ..]) => self.review_proposal(*kind, proposal, later.len()),
            (None, []) => self.go_to(Position::Add(ItemKind::Requirement)),
        }
    }

    fn ask_about(&mut self, item: &ProposedRequirement, keep: &str) -> Flow<ItemChoice> {
        self.screen.quote(&with_label(&item.text, item.applies_to.as_ref()));
        let is_verified =
            item.verify.as_ref().inspect(|how| self.screen.quote(&format!("Verify: {how}"))).is_some();
        if is_verified {
            self.screen.faint("It is new behaviour, unless you say p: to be preserved, or o: an outcome");
        }
        let reply = self.prompt(&format!("Enter: {keep} · e: edit · d: drop · or type a new text"))?;
        Ok(match reply.to_lowercase().as_str() {
            word if accepts(word) || ["a", "k", "keep"].contains(&word) => ItemChoice::Keep(None),
            "p" if is_verified => ItemChoice::Keep(Some(EndStateKind::Preserved)),
            "o" if is_verified => ItemChoice::Keep(Some(EndStateKind::Outcome)),
            "d" | "drop" | "n" | "no" => ItemChoice::Drop,
            "e" | "edit" => ItemChoice::Change(self.edited(&item.text)?),
            word if word.chars().count() == 1 && word.is_ascii() => return Err(not_a_choice(word)),
            _ => ItemChoice::Change(reply),
        })
    }

    fn review_proposal(&mut self, kind: ItemKind, proposal: &ProposedRequirement, later: usize) -> Flow {
        let more = if later == 0 { "the last one".into() } else { format!("{later} more after it") };
        self.screen.heading(&format!("Proposed: {} ({more})", kind.title().to_lowercase()));
        match self.ask_about(proposal, "accept")? {
            ItemChoice::Keep(end_state) => {
                let id = self.accept(kind, proposal)?;
                self.bookmark.end_states.extend(end_state.map(|end_state| (id, end_state)));
            }
            ItemChoice::Change(text) => {
                // The proposed way to verify was meant for the proposed words, so the user is asked about it.
                let ask_how = |proposed: &String| {
                    self.screen.say("How is it verified?");
                    self.text_or(proposed)
                };
                let verify = proposal.verify.as_ref().map(ask_how).transpose()?;
                self.accept(kind, &ProposedRequirement { text, verify, ..proposal.clone() })?;
            }
            ItemChoice::Drop => {}
        }
        self.remember(|bookmark| bookmark.answered_proposals.push((kind, proposal.text.clone())))
    }

    fn accept(&mut self, kind: ItemKind, item: &ProposedRequirement) -> Flow<RecordId> {
        let label = self.label_for(kind, item.applies_to.as_ref().map(Name::as_str))?;
        Ok(self.record_item(kind, &item.text, item.verify.as_deref(), label.as_deref())?.record.header.id)
    }

    fn review_own(&mut self, kind: ItemKind, item: &Item) -> Flow {
        let carried = item
            .carried_from
            .as_ref()
            .map(|from| format!(", carried from {}", changes::short_revision(from)));
        self.screen.heading(&format!("{} {}{}", kind.title(), item.id, carried.unwrap_or_default()));
        let as_proposal =
            |text: &str| ProposedRequirement { applies_to: item.applies_to.clone(), ..bare(text) };
        match self.ask_about(&as_proposal(&item.text), "keep")? {
            ItemChoice::Keep(_) => {}
            ItemChoice::Change(text) if text == item.text.trim() => {}
            ItemChoice::Change(text) => self.withdraw(kind, item.id, Some(as_proposal(&text)))?,
            ItemChoice::Drop => self.withdraw(kind, item.id, None)?,
        }
        self.remember(|bookmark| bookmark.to_review.retain(|waiting| *waiting != item.id))
    }

    fn withdraw(&mut self, kind: ItemKind, id: RecordId, successor: Option<ProposedRequirement>) -> Flow {
        self.screen.say("Why?");
        let usual =
            self.draft.reopened.as_ref().map_or("Changed before publication", |it| &it.reason).to_string();
        let reason = self.text_or(&usual)?;
        // If the component takes the new text for the same item, there is nothing to withdraw.
        if successor.map(|successor| self.accept(kind, &successor)).transpose()? != Some(id) {
            self.task.withdraw(&id.to_string(), &reason)?;
            self.screen.faint(&format!("Withdrew {id}."));
        }
        Ok(())
    }

    /// None makes it a requirement of every follow-up.
    fn label_for(&mut self, kind: ItemKind, suggested: Option<&str>) -> Flow<Option<String>> {
        let labels = self.bookmark.labels.clone();
        let known = |name: &str| labels.iter().find(|label| same_name(label, name)).cloned();
        let suggested = suggested.and_then(known);
        if kind != ItemKind::Requirement || labels.len() < 2 {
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
        kind: ItemKind,
        text: &str,
        verify: Option<&str>,
        label: Option<&str>,
    ) -> Result<Recorded> {
        let written = match kind.scope_kind() {
            None => self.task.add_requirement(text, verify, label)?,
            Some(scope_kind) => self.task.add_scope(scope_kind, text)?,
        };
        self.screen.faint(&format!("Recorded {}.", written.record.header.id));
        Ok(written)
    }

    /// What is offered where nobody proposed an item of this kind.
    fn first_item(&self, kind: ItemKind) -> String {
        let content = &self.draft.content;
        match (kind, content.start_inputs.last()) {
            (ItemKind::Requirement, Some(start)) => match start.form {
                StartForm::Link => format!("Meet what {} asks for", start.text),
                StartForm::Description => start.text.clone(),
            },
            (ItemKind::Requirement, None) | (ItemKind::InScope, _) => content.subject_text().into(),
            (ItemKind::Excluded, _) => "Anything not listed as in scope".into(),
        }
    }

    pub(super) fn add_item(&mut self, kind: ItemKind) -> Flow {
        let next = ItemKind::ALL
            .into_iter()
            .skip_while(|it| *it != kind)
            .nth(1)
            .map_or(Position::Cycle, Position::Add);
        let text = if kind.is_needed(&self.draft) {
            self.screen.heading(&format!("{}: the draft needs one", kind.title()));
            self.text_or(&self.first_item(kind))?
        } else {
            self.screen.heading(match kind {
                ItemKind::Requirement => "Another requirement?",
                ItemKind::InScope => "Anything else in scope?",
                ItemKind::Excluded => "Anything else to exclude?",
            });
            kind.items(&self.draft).for_each(|item| {
                self.screen.item(&item.id.to_string(), &with_label(&item.text, item.applies_to.as_ref()))
            });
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
        if !self.record_item(kind, &text, None, label.as_deref())?.created {
            self.screen.detail("The draft had that already.", Style::new().dim());
            return self.go_to(next);
        }
        Ok(())
    }
}
