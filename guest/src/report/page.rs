//! The read model of the report. It holds no time of its own, so the same store gives the same page.

use super::{former, open_points, timeline};
use crate::base::error::Result;
use crate::base::text;
use crate::base::wit::Call;
use crate::discussion::cautions;
use crate::discussion::editor::sources;
use crate::discussion::session::Session;
use crate::discussion::state::Discussion;
use crate::followup::links::Links;
use crate::followup::views::of_briefs_and_exports;
use crate::model::requirement_text::split_verify;
use crate::model::{
    Content, Departure, Impact, Member, Name, Narrative, Page, PublishedRevision, ReportedOutcome,
    RequirementGroup, ResultSummary, ShownRequirement, USER,
};
use crate::store::io::Host;

const FILE: &str = "discussion/report.html";

pub fn show(host: &dyn Host, call: &Call) -> Result<Page> {
    Page::of(&Session::read(host, call)?)
}

impl Page {
    pub fn of(session: &Session) -> Result<Self> {
        let (state, draft) = (&session.state, session.draft());
        let published = state.publications.last().filter(|_| state.is_completed());
        let (confirmation, content) = match published.map(|it| session.revision(it)).transpose()? {
            Some(revision) if revision.format == 1 => {
                (Some(revision.confirmation), with_authors_and_alternatives(revision.content, state))
            }
            Some(revision) => (Some(revision.confirmation), revision.content),
            None => (None, draft.content),
        };
        let link_log = Links::read(&session.folder, &state.task)?;
        let links = of_briefs_and_exports(session, false)?;
        let briefs = || links.iter().filter(|link| link.brief_path.is_some());
        let is_unlinked = |label: &&Name| briefs().all(|brief| brief.follow_up.as_ref() != Some(*label));
        Ok(Self {
            task_key: state.task.clone(),
            shown_key: state.task.shown(),
            discarded: session.is_discarded()?,
            phase: draft.phase,
            discussion: ReportedOutcome::of(session),
            page_file: FILE.into(),
            path: state.task.path(FILE),
            direction_by: confirmation.as_ref().and_then(|it| proposer(state, &it.direction)),
            confirmation,
            proposed_direction: draft.proposals.direction,
            confirmed_direction: draft.confirmed_direction,
            reopened: draft.reopened,
            completion_errors: draft.completion_errors,
            requirement_groups: groups(&content),
            analysers: analysers(state),
            results: results(state),
            narrative: Narrative::of(session, &session.run()?)?,
            revisions: published_revisions(session),
            unlinked: content.labels().into_iter().filter(is_unlinked).cloned().collect(),
            timeline: timeline::of(state, &link_log),
            open_points: open_points::of(state, &content),
            departures: departures(&content),
            former_records: former::records(state, &content),
            links,
            content,
        })
    }
}

/// A revision of format 1 holds neither, but the records that it was built from do.
fn with_authors_and_alternatives(mut content: Content, state: &Discussion) -> Content {
    let newest = Content::in_newest_format(state);
    for (item, known) in content.requirements.iter_mut().chain(&mut content.scope).zip(newest.items()) {
        item.provenance = known.provenance.clone();
    }
    Content { alternatives: newest.alternatives, ..content }
}

/// The worker that proposed these words as the direction. One that repeats a confirmed direction is not its author.
fn proposer(state: &Discussion, direction: &str) -> Option<String> {
    let gist = text::gist(direction);
    let is_same = |other: &String| text::gist(other) == gist;
    let first_confirmed = state.confirmations.iter().find(|it| is_same(&it.direction))?.seq;
    let of_analysers =
        state.results.iter().map(|it| (it.seq, &it.reply.direction, sources::writer(state, it)));
    let of_editors = state.lists.iter().map(|it| (it.seq, &it.reply.direction, it.origin.author.as_str()));
    let earlier = (of_analysers.chain(of_editors))
        .filter(|(seq, proposed, _)| *seq < first_confirmed && proposed.as_ref().is_some_and(is_same));
    let (_, _, writer) = earlier.min_by_key(|(seq, _, _)| *seq)?;
    (writer != USER).then(|| writer.into())
}

fn departures(content: &Content) -> Vec<Departure> {
    let departures = content.user_answers().map(|(question, answer)| {
        let recommended = question.recommended.iter().chain(&question.split);
        Departure {
            question: question.id,
            recommended: cautions::not_taken(recommended, &answer.text).into_iter().cloned().collect(),
            is_split: !question.split.is_empty(),
        }
    });
    departures.filter(|it| !it.recommended.is_empty()).collect()
}

fn groups(content: &Content) -> Vec<RequirementGroup> {
    let group = |label: Option<&Name>| {
        let own = content.requirements.iter().filter(|item| item.applies_to.as_ref() == label);
        let requirements = own.map(|item| {
            let (statement, verify) = split_verify(&item.text);
            ShownRequirement {
                id: item.id,
                statement: statement.into(),
                verify: verify.map(String::from),
                end_state: item.end_state,
                provenance: item.provenance.clone(),
                origin: item.origin.clone(),
            }
        });
        RequirementGroup { label: label.cloned(), requirements: requirements.collect() }
    };
    let labels = content.labels().into_iter().map(Some).chain([None]);
    labels.map(group).filter(|group| !group.requirements.is_empty()).collect()
}

/// Everyone who delivered a result or a verdict, in the order in which they joined.
fn analysers(state: &Discussion) -> Vec<Member> {
    let took_part = |member: &&Member| {
        state.results.iter().any(|result| result.origin.author == member.id)
            || state.claims.iter().flat_map(|claim| &claim.verdicts).any(|it| it.verifier == member.id)
    };
    let mut members: Vec<Member> = Vec::new();
    for member in state.cycles.iter().flat_map(|cycle| &cycle.roster).filter(took_part) {
        if members.iter().all(|known| known.id != member.id) {
            members.push(member.clone());
        }
    }
    members
}

fn results(state: &Discussion) -> Vec<ResultSummary> {
    let summaries = state.results.iter().map(|result| {
        let mut roster = state.cycles.by_id(result.cycle).into_iter().flat_map(|cycle| &cycle.roster);
        ResultSummary {
            id: result.id,
            cycle: result.cycle,
            author: result.origin.author.clone(),
            model: roster.find(|it| it.id == result.origin.author).and_then(|it| it.model.clone()),
            findings: result.reply.findings.len(),
            protection: result.protection.clone(),
        }
    });
    summaries.collect()
}

/// Where an earlier revision cannot be read, the report is still made, without the comparisons that need it.
fn published_revisions(session: &Session) -> Vec<PublishedRevision> {
    let mut previous = None;
    let published_revisions = session.state.publications.iter().map(|publication| {
        let revision = session.revision(publication);
        let pair = previous.as_ref().zip(revision.as_ref().ok());
        let changes = pair.map(|(from, to)| Impact::between(&session.state, from, to, None));
        let problem = revision.as_ref().err().map(|error| error.message.clone());
        previous = revision.ok();
        PublishedRevision { publication: publication.clone(), changes, problem }
    });
    published_revisions.collect()
}
