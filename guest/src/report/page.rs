//! The read model of the HTML report. It holds no time of its own, so the same store gives the same page.

use super::assembly::{Block, Narrative};
use super::timeline::{self, Moment};
use crate::commands::links::with_exports;
use crate::error::Result;
use crate::followup::impact::Impact;
use crate::followup::links::Links;
use crate::followup::standing::Standing;
use crate::ids::{CycleId, RecordId, ResultId};
use crate::io::Host;
use crate::names::{Name, TaskKey};
use crate::records::{Confirmation, Member, Publication, data, split_verify};
use crate::revision::{Content, PreviousRevision};
use crate::session::{Call, Session};
use crate::state::{Discussion, Phase};
use crate::table::Entry;
use crate::views;

const FILE: &str = "discussion/report.html";

data! {
    pub struct Page {
        task_key: TaskKey,
        phase: Phase,
        discussion: Block,
        /// Where a host keeps the page: below the task's folder, and from the project's root.
        page_file: String,
        path: String,
        /// None for a draft.
        confirmation: Option<Entry<'F', Confirmation>>,
        proposed_direction: Option<String>,
        /// For a reopened draft: what the user confirmed last time.
        confirmed_direction: Option<String>,
        reopened: Option<PreviousRevision>,
        completion_errors: Vec<String>,
        #[serde(flatten)]
        content: Content,
        requirement_groups: Vec<Group>,
        analysers: Vec<Member>,
        results: Vec<ResultSummary>,
        narrative: Option<Narrative>,
        revisions: Vec<Step>,
        links: Vec<Standing>,
        unlinked: Vec<Name>,
        timeline: Vec<Moment>,
    }

    /// A follow-up's own requirements; without a label, those of every follow-up.
    struct Group {
        label: Option<Name>,
        requirements: Vec<Requirement>,
    }

    struct Requirement {
        id: RecordId,
        statement: String,
        verify: Option<String>,
    }

    struct ResultSummary {
        id: ResultId,
        cycle: CycleId,
        author: String,
        model: Option<String>,
        findings: usize,
        protection: String,
    }

    /// A publication, and what it changed.
    struct Step {
        #[serde(flatten)]
        publication: Entry<'V', Publication>,
        changes: Option<Impact>,
        problem: Option<String>,
    }
}

pub fn show(host: &dyn Host, call: &Call) -> Result<String> {
    Ok(views::model(&Page::of(&Session::read(host, call)?)?))
}

impl Page {
    pub fn of(session: &Session) -> Result<Self> {
        let (state, draft) = (&session.state, session.draft());
        let published = state.publications.last().filter(|_| state.is_completed());
        let (confirmation, content) = match published.map(|it| session.revision(it)).transpose()? {
            Some(revision) => (Some(revision.confirmation), revision.content),
            None => (None, draft.content),
        };
        let link_log = Links::read(&session.folder, &state.task)?;
        let links = with_exports(session, false)?;
        let briefs = || links.iter().filter(|link| link.brief_path.is_some());
        let is_unlinked = |label: &&Name| briefs().all(|brief| brief.follow_up.as_ref() != Some(*label));
        Ok(Self {
            task_key: state.task.clone(),
            phase: draft.phase,
            discussion: Block::of(session),
            page_file: FILE.into(),
            path: state.task.path(FILE),
            confirmation,
            proposed_direction: draft.proposals.direction,
            confirmed_direction: draft.confirmed_direction,
            reopened: draft.reopened,
            completion_errors: draft.completion_errors,
            requirement_groups: groups(&content),
            analysers: analysers(state),
            results: results(state),
            narrative: Narrative::of(session, &session.run()?)?,
            revisions: steps(session),
            unlinked: content.labels().into_iter().filter(is_unlinked).cloned().collect(),
            timeline: timeline::of(state, &link_log),
            links,
            content,
        })
    }
}

fn groups(content: &Content) -> Vec<Group> {
    let group = |label: Option<&Name>| {
        let own = content.requirements.iter().filter(|item| item.applies_to.as_ref() == label);
        let requirements = own.map(|item| {
            let (statement, verify) = split_verify(&item.text);
            Requirement { id: item.id, statement: statement.into(), verify: verify.map(String::from) }
        });
        Group { label: label.cloned(), requirements: requirements.collect() }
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

/// An earlier revision that cannot be read costs its comparisons, and not the whole report.
fn steps(session: &Session) -> Vec<Step> {
    let mut previous = None;
    let steps = session.state.publications.iter().map(|publication| {
        let revision = session.revision(publication);
        let pair = previous.as_ref().zip(revision.as_ref().ok());
        let changes = pair.map(|(from, to)| Impact::between(&session.state, from, to, None));
        let problem = revision.as_ref().err().map(|error| error.message.clone());
        previous = revision.ok();
        Step { publication: publication.clone(), changes, problem }
    });
    steps.collect()
}
