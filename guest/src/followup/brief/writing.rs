//! Where a brief goes, and when it may be written over.

use super::tracking::{self, brief_file};
use super::{render, validate};
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::wit::{FollowUp, Scope};
use crate::base::{markdown, text};
use crate::followup::linking::Linking;
use crate::model::{
    EndState, Filing, Link, LinkRecorded, Name, Publication, Step, Target, TaskKey, TypedKey, Written,
    WrittenBrief,
};
use crate::store::io::{Folder, STORED_LIMIT};
use crate::store::tasks::{self, FiledTask};

impl Linking<'_> {
    pub fn select(&self, follow_up: &FollowUp) -> Result<Link> {
        let target = follow_up.target.as_deref().map(TypedKey::parse).transpose()?;
        let root = follow_up.project.as_ref().map(|project| project.root.as_str());
        self.links.select(&Name::parse(&follow_up.label)?, target.as_ref(), root).cloned()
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
            .filter_map(|it| Some((self.session.state.item_text(it.requirement.into())?, it)))
            .collect();
        render::end_states(&self.session.revision(publication)?, &of.follow_up, &earlier, typed)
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
            let retire = self.links.link(of).map(|_| {
                Step::Retire { which: self.links.selector(of) }.of(&self.session.state.task).command()
            });
            return Err(Error {
                hints: retire.into_iter().collect(),
                ..Error::new("unknown-follow-up", message)
            });
        }
        let rendered = text::accept(
            "brief",
            render::render(&revision, &publication.content_digest, label, &end_states),
        )?;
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
        let shown_as = tracking::target_store(&self.session, of)?.shown("briefs/");
        let (briefs, file) = (
            Folder::open(self.session.host, Scope::Briefs(of.target_project_root.clone()), shown_as)?,
            brief_file(&link),
        );
        if let Some(old) = briefs.bytes(file, STORED_LIMIT)? {
            let found = text::decode(&old).0;
            if markdown::says_the_same(&found, &rendered) {
                return Ok(link);
            }
            if !replace && !self.is_as_last_written(of, &found)? {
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

    /// Whether nobody has edited a brief. A formatter's work is no edit.
    fn is_as_last_written(&self, of: &Target, brief: &str) -> Result<bool> {
        let Some((_, last)) = self.links.link(of) else { return Ok(false) };
        if text::digest(brief) == last.brief_digest {
            return Ok(true);
        }
        let named =
            validate::validate(brief).pin.and_then(|pin| self.publication(Some(&pin.revision_id)).ok());
        if let Some(interrupted) = named.filter(|named| self.links.awaits_amendment(of, named)) {
            let (revision, end_states) =
                (self.session.revision(interrupted)?, self.end_states(of, interrupted, &[])?);
            let written = render::render(&revision, &interrupted.content_digest, &of.follow_up, &end_states);
            return Ok(markdown::says_the_same(brief, &written));
        }
        let pinned = self
            .publication(Some(&last.revision_id))
            .and_then(|it| self.session.revision(it))
            .ok_unless_io()?;
        let written =
            pinned.map(|it| render::render(&it, &last.content_digest, &of.follow_up, &last.end_states));
        Ok(written.is_some_and(|written| markdown::says_the_same(brief, &written)))
    }

    /// Makes a brief pin what its link does, where a merge or a checkout has brought an older one back.
    pub fn restore(&self, link: &Link, replace: bool) -> Result<()> {
        let linked = self.publication(Some(&link.revision_id))?;
        let pinned = tracking::read_pin(&self.session, link).ok_unless_io()?;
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
                of.target.group,
                self.session.state.task.name(),
                of.follow_up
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

    /// A follow-up is named after its discussion, and keeps that name when the discussion is renamed.
    fn default_target(&self, label: &Name) -> Result<String> {
        let (own, filing) = (&self.session.state.task, Filing::read_if_sound(&self.session.folder)?);
        let target = |name: &Name| format!("{name}-{label}");
        let is_linked = |target: &String| {
            let is_it = |link: &&Link| text::fold(link.of.target.task.as_str()) == text::fold(target);
            self.links.current().iter().any(is_it)
        };
        Ok([&own.task]
            .into_iter()
            .chain(&filing.names)
            .map(target)
            .find(is_linked)
            .unwrap_or(target(own.name())))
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
        let typed = match &follow_up.target {
            Some(target) => TypedKey::parse(target)?,
            None => TypedKey::parse(&self.default_target(&label)?)?,
        };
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
        let target = TaskKey::new(project, typed.group.unwrap_or(own.group.clone()), typed.task);
        let of = Target { follow_up: label, target, target_project_root: root };
        match self.links.link(&of) {
            Some((_, link)) => Ok(link.of.clone()),
            None => self.refuse_a_renamed_tasks_name(&of).map(|()| of),
        }
    }

    /// Every command for such a target would reach the renamed discussion.
    fn refuse_a_renamed_tasks_name(&self, of: &Target) -> Result<()> {
        let (target, store) = (&of.target, tracking::target_store(&self.session, of)?);
        let is_holder =
            |task: &FiledTask| task.key.task != target.task && task.filing.names.contains(&target.task);
        match tasks::filed(&store, &target.project)?.into_iter().find(is_holder) {
            Some(holder) => Err(Error::new(
                "wrong-target",
                format!("{} is a name of the discussion {}.", target.task, holder.key),
            )
            .hint("Give the follow-up another name with --target.")),
            None => Ok(()),
        }
    }

    /// The answer for a brief that is written, with the step that the brief is ready for.
    pub fn answer_with_brief(&self, link: &Link, written: LinkRecorded) -> LinkRecorded<WrittenBrief> {
        let (of, pending) = (&link.of, link.end_states.iter().any(EndState::is_pending));
        let brief_path = link.brief_path.clone();
        let next = if pending {
            Step::ConfirmBrief { which: self.links.selector(of) }.of(&self.session.state.task)
        } else {
            let project_root = of.target_project_root.clone();
            Step::PrepareFollowUp { brief_path: brief_path.clone(), project_root }.of(&of.target)
        };
        let brief = WrittenBrief {
            brief_path,
            target: of.target.clone(),
            revision_id: link.revision_id.clone(),
            pending,
        };
        Written { next: next.into(), ..self.session.answer(written.record, written.created, brief) }
    }
}
