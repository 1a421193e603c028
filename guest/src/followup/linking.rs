//! A locked discussion with its links: where a brief goes, and when it may be written over.

use serde_json::{Value, json};

use super::links::{EndState, Link, LinkEvent, Links, Target};
use super::standing::{self, brief_file};
use super::{brief, validate};
use crate::bindings::exports::okstra::discussion::follow_ups::FollowUp;
use crate::error::{Error, Result, Tolerant};
use crate::io::{Folder, Host, STORED_LIMIT, Scope};
use crate::log::Record;
use crate::names::{Name, TaskKey, TypedKey};
use crate::records::{Publication, USER};
use crate::rules::completion;
use crate::rules::items::item_text;
use crate::session::{Call, Session};
use crate::{tasks, text};

pub struct Linking<'a> {
    pub session: Session<'a>,
    pub links: Links,
}

impl<'a> Linking<'a> {
    pub fn open(host: &'a dyn Host, call: &'a Call) -> Result<Self> {
        let session = Session::write(host, call)?;
        Ok(Self { links: Links::read(&session.folder, &session.state.task)?, session })
    }

    pub fn select(&self, follow_up: &FollowUp) -> Result<Link> {
        let target = follow_up.target.as_deref().map(TypedKey::parse).transpose()?;
        let root = follow_up.project.as_ref().map(|project| project.root.as_str());
        self.links.select(&Name::parse(&follow_up.label)?, target.as_ref(), root).cloned()
    }

    pub fn publication(&self, revision: Option<&str>) -> Result<&Publication> {
        Ok(completion::publication(&self.session.state, revision)?)
    }

    pub fn command(&self, verb: &str, of: &Target, flags: &str) -> String {
        self.session.state.task.command(verb, format!("{} {flags}", self.links.flags(of)))
    }

    /// Records one batch, and answers with its first record.
    pub fn commit(&mut self, batch: Vec<LinkEvent>, more: Value) -> Result<String> {
        let batch = batch.into_iter().map(|event| (self.session.origin(USER, None), event)).collect();
        let records = self.links.log.append(&self.session.folder, batch)?;
        Ok(self.session.answer(records.first(), true, more))
    }

    pub fn resent(&self, record: &Record<LinkEvent>, more: Value) -> String {
        self.session.answer(Some(record), false, more)
    }

    /// The end states of a target's last link carry over by their requirements' text.
    pub fn end_states(
        &self,
        of: &Target,
        publication: &Publication,
        typed: &[String],
    ) -> Result<Vec<EndState>> {
        let earlier = self.links.link(of).into_iter().flat_map(|(_, link)| &link.end_states);
        let earlier: Vec<_> = earlier
            .filter_map(|it| Some((item_text(&self.session.state, it.requirement.into())?, it)))
            .collect();
        brief::end_states(&self.session.revision(publication)?, &of.follow_up, &earlier, typed)
    }

    /// Writes a target's brief, and returns the link that says so.
    pub fn write(
        &self,
        of: &Target,
        publication: &Publication,
        end_states: Vec<EndState>,
        replace: bool,
    ) -> Result<Link> {
        let (revision, label) = (self.session.revision(publication)?, &of.follow_up);
        let labels = revision.labels();
        if !labels.is_empty() && !labels.contains(&label) {
            let message = format!(
                "{} has no follow-up {label}. Its labels: {}.",
                revision.revision_id,
                text::join(labels, ", ")
            );
            let retire = self.links.link(of).map(|_| self.command("retire", of, "--reason 'WHY'"));
            return Err(Error {
                hints: retire.into_iter().collect(),
                ..Error::new("unknown-follow-up", message)
            });
        }
        let rendered =
            text::accept("brief", brief::render(&revision, &publication.content_digest, label, &end_states))?;
        let problems = validate::validate(&rendered).problems;
        if !problems.is_empty() {
            return Err(Error::new(
                "invalid-brief",
                format!("The brief would not be valid. {}", problems.join(" ")),
            ));
        }
        let link = Link {
            of: of.clone(),
            brief_path: self.brief_path(of),
            brief_digest: text::digest(&rendered),
            revision_id: revision.revision_id.clone(),
            content_digest: publication.content_digest.clone(),
            requirement_ids: revision.requirements_for(Some(label)).map(|item| item.id).collect(),
            end_states,
        };
        let shown_as = standing::target_store(&self.session, of)?.shown("briefs/");
        let (briefs, file) = (
            Folder::open(self.session.host, Scope::Briefs(of.target_project_root.clone()), shown_as)?,
            brief_file(&link),
        );
        if let Some(old) = briefs.bytes(file, STORED_LIMIT)? {
            let digest = text::digest(text::decode(&old).0);
            if digest == link.brief_digest {
                return Ok(link);
            }
            if !replace && self.links.link(of).is_none_or(|(_, last)| last.brief_digest != digest) {
                return Err(Error::new(
                    "edited",
                    format!("{} is not the brief that this discussion wrote last.", briefs.shown(file)),
                )
                .hint("Add --replace to write over it. Its bytes are kept in discussion/replaced-briefs/."));
            }
            let kept = format!(
                "discussion/replaced-briefs/{label}.{}.md",
                text::short_digest(&text::digest(&old), 12)
            );
            self.session.folder.create(&kept, &old)?;
        }
        briefs.replace(file, &rendered)?;
        Ok(link)
    }

    /// Makes a brief pin what its link does, where a merge or a checkout has brought an older one back.
    pub fn restore(&self, link: &Link, replace: bool) -> Result<()> {
        let linked = self.publication(Some(&link.revision_id))?;
        let pinned = standing::read_pin(&self.session, link).if_sound()?;
        if pinned.is_some_and(|pinned| pinned.sequence < linked.sequence) {
            self.write(&link.of, linked, link.end_states.clone(), replace)?;
        }
        Ok(())
    }

    /// A second target of one label in one group gets its own name added, so that each moves by itself.
    fn brief_path(&self, of: &Target) -> String {
        let path = |suffix: &str| {
            format!(
                ".okstra/briefs/{}/{}-{}{suffix}.md",
                of.target.group, self.session.state.task.task, of.follow_up
            )
        };
        let is_taken = |link: &&Link| {
            link.of.target_project_root == of.target_project_root
                && text::fold(&link.brief_path) == text::fold(&path(""))
        };
        match self.links.link(of) {
            Some((_, link)) => link.brief_path.clone(),
            None if self.links.current().iter().any(is_taken) => path(&format!("-{}", of.target.task)),
            None => path(""),
        }
    }

    pub fn new_target(&self, follow_up: &FollowUp, publication: &Publication) -> Result<Target> {
        let (own, label) = (&self.session.state.task, Name::parse(&follow_up.label)?);
        let label = self
            .session
            .revision(publication)?
            .labels()
            .into_iter()
            .find(|known| **known == label)
            .cloned()
            .unwrap_or(label);
        let typed = TypedKey::parse(follow_up.target.as_ref().unwrap_or(&format!("{}-{label}", own.task)))?;
        let root = follow_up.project.as_ref().map(|project| project.root.clone());
        let (project, is_stored) = match &follow_up.project {
            Some(other) => {
                tasks::project_id(&Folder::store(self.session.host, Some(&other.root))?, &other.name)?
            }
            None => (own.project.clone(), true),
        };
        if let Some(named) = typed.project.as_ref().filter(|named| is_stored && **named != project) {
            return Err(Error::new(
                "wrong-target",
                format!("The target names the project {named}, and its project is {project}."),
            )
            .hint("Use --target-project-root for a target in another project."));
        }
        let project = typed.project.filter(|_| !is_stored).unwrap_or(project);
        let target = TaskKey { project, group: typed.group.unwrap_or(own.group.clone()), task: typed.task };
        let of = Target { follow_up: label, target, target_project_root: root };
        Ok(self.links.link(&of).map_or(of, |(_, link)| link.of.clone()))
    }

    pub fn about(&self, link: &Link) -> Value {
        let pending = link.end_states.iter().any(EndState::is_pending);
        let root = link
            .of
            .target_project_root
            .as_ref()
            .map(|root| format!(" --project-root {}", text::shell_word(root)));
        let (target, path) = (link.of.target.shell_word(), text::shell_word(&link.brief_path));
        let next = match pending {
            true => self.command("confirm-brief", &link.of, ""),
            false => format!(
                "okstra prepare {target} --task-type requirements-discovery --task-brief {path}{}",
                root.unwrap_or_default()
            ),
        };
        json!({"briefPath": link.brief_path, "target": link.of.target, "revisionId": link.revision_id, "pending": pending, "next": next})
    }
}
