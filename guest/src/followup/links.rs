//! What the records of `links.jsonl` add up to: each follow-up's and each export's latest state.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{
    Amendment, Apply, ApplyResult, EndState, Export, ExportKeep, ExportRetirement, ExportTarget, Id, Intent,
    Kind, Link, LinkEvent, Name, Publication, Retirement, Selector, Step, Target, TaskKey, TypedKey,
};
use crate::store::io::Folder;
use crate::store::log::{Log, Record};

impl ExportTarget {
    pub fn selector(&self) -> Selector {
        Selector {
            format: Some(self.export_format),
            follow_up: self.follow_up.clone(),
            ..Selector::default()
        }
    }
}

impl Export {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// The file by which the export is found.
    pub fn main_file(&self) -> &str {
        self.paths().next().unwrap_or_default()
    }
}

impl PartialEq for Target {
    /// Projects are compared by their roots, because an id can still change until `project.json` is written.
    fn eq(&self, other: &Self) -> bool {
        self.follow_up == other.follow_up
            && self.target.has_place_of(&other.target)
            && self.target_project_root == other.target_project_root
    }
}

impl EndState {
    pub fn is_pending(&self) -> bool {
        self.how.is_some() && self.confirmed_by.is_none()
    }
}

impl LinkEvent {
    /// None for a record about an export.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Linked(Link { of, .. })
            | Self::IntentConfirmed(Intent { of, .. })
            | Self::Applied(Apply { of, .. })
            | Self::Amended(Amendment { of, .. })
            | Self::Retired(Retirement { of, .. }) => Some(of),
            Self::Exported(_) | Self::ExportKept(_) | Self::ExportRetired(_) => None,
        }
    }

    /// The id and the digest of the revision that the record is about.
    pub fn pin(&self) -> Option<(&str, &str)> {
        match self {
            Self::Linked(Link { revision_id, content_digest, .. })
            | Self::Exported(Export { revision_id, content_digest, .. })
            | Self::ExportKept(ExportKeep { revision_id, content_digest, .. })
            | Self::Applied(Apply { revision_id, content_digest, .. }) => Some((revision_id, content_digest)),
            Self::IntentConfirmed(_) | Self::Amended(_) | Self::Retired(_) | Self::ExportRetired(_) => None,
        }
    }
}

pub struct Links {
    pub log: Log,
    pub records: Vec<Record<LinkEvent>>,
}

/// A record, with its body as the kind that was looked for.
pub type Found<'a, T> = Option<(&'a Record<LinkEvent>, &'a T)>;

impl Links {
    pub fn read(folder: &Folder, task: &TaskKey) -> Result<Self> {
        let mut records = Vec::new();
        let log = Log::read(folder, task, &mut |record, _| records.push(record))?;
        Ok(Self { log, records })
    }

    pub fn next_id<K: Kind>(&self) -> Id<K> {
        Id::new(self.records.iter().filter(|record| record.id.is::<K>()).count() as u32 + 1)
    }

    pub fn latest<'a, T>(
        &'a self,
        of: &Target,
        body: impl Fn(&'a LinkEvent) -> Option<&'a T>,
    ) -> Found<'a, T> {
        let mut own = self.records.iter().rev().filter(|record| record.event.target() == Some(of));
        own.find_map(|record| Some((record, body(&record.event)?)))
    }

    pub fn link(&self, of: &Target) -> Found<'_, Link> {
        self.latest(of, |event| if let LinkEvent::Linked(link) = event { Some(link) } else { None })
    }

    pub fn apply(&self, of: &Target, publication: &Publication) -> Found<'_, Apply> {
        self.latest(of, |event| match event {
            LinkEvent::Applied(apply) if apply.content_digest == publication.content_digest => Some(apply),
            _ => None,
        })
    }

    pub fn amendment(&self, of: &Target, revision_id: &str) -> Found<'_, Amendment> {
        self.latest(of, |event| match event {
            LinkEvent::Amended(amendment) if amendment.revision_id == revision_id => Some(amendment),
            _ => None,
        })
    }

    /// Whether the follow-up has adopted this revision for its plan, and no record says that it has moved there. Its
    /// brief is written before that record, so after a crash the brief may be there already.
    pub fn awaits_amendment(&self, of: &Target, publication: &Publication) -> bool {
        self.apply(of, publication).is_some_and(|(_, apply)| apply.result == ApplyResult::Routed)
            && self.amendment(of, &publication.revision_id).is_none()
            && self.link(of).is_some_and(|(_, link)| link.revision_id != publication.revision_id)
    }

    /// A later link takes a follow-up out of retirement.
    pub fn retirement(&self, of: &Target) -> Found<'_, Retirement> {
        let found = self
            .latest(of, |event| if let LinkEvent::Retired(retired) = event { Some(retired) } else { None });
        found.filter(|(retired, _)| self.link(of).is_none_or(|(linked, _)| linked.seq < retired.seq))
    }

    fn last<'a, T>(&'a self, body: impl Fn(&'a LinkEvent) -> Option<&'a T>) -> Found<'a, T> {
        self.records.iter().rev().find_map(|record| Some((record, body(&record.event)?)))
    }

    pub fn export(&self, of: &ExportTarget) -> Found<'_, Export> {
        self.last(|event| match event {
            LinkEvent::Exported(export) if export.of == *of => Some(export),
            _ => None,
        })
    }

    pub fn export_kept(&self, of: &ExportTarget, publication: &Publication) -> Found<'_, ExportKeep> {
        self.last(|event| match event {
            LinkEvent::ExportKept(keep)
                if keep.of == *of && keep.content_digest == publication.content_digest =>
            {
                Some(keep)
            }
            _ => None,
        })
    }

    /// A later export ends its retirement.
    pub fn export_retirement(&self, of: &ExportTarget) -> Found<'_, ExportRetirement> {
        let found = self.last(|event| match event {
            LinkEvent::ExportRetired(retired) if retired.of == *of => Some(retired),
            _ => None,
        });
        found.filter(|(retired, _)| self.export(of).is_none_or(|(exported, _)| exported.seq < retired.seq))
    }

    /// Each target's latest export, in the order in which they were first written.
    pub fn exports(&self) -> Vec<&Export> {
        let mut exports: Vec<&Export> = Vec::new();
        for record in &self.records {
            if let LinkEvent::Exported(export) = &record.event {
                match exports.iter_mut().find(|earlier| earlier.of == export.of) {
                    Some(earlier) => *earlier = export,
                    None => exports.push(export),
                }
            }
        }
        exports
    }

    /// Each target's latest link, in the order in which the targets were first linked.
    pub fn current(&self) -> Vec<&Link> {
        let mut links: Vec<&Link> = Vec::new();
        for record in &self.records {
            if let LinkEvent::Linked(link) = &record.event {
                match links.iter_mut().find(|earlier| earlier.of == link.of) {
                    Some(earlier) => *earlier = link,
                    None => links.push(link),
                }
            }
        }
        links
    }

    /// The one link that a person means by a label and, where that has several, a target.
    pub fn select(&self, label: &Name, target: Option<&TypedKey>, root: Option<&str>) -> Result<&Link> {
        let fits = |link: &&Link| {
            link.of.follow_up == *label
                && target.is_none_or(|typed| typed.matches(&link.of.target))
                && root.is_none_or(|root| link.of.target_project_root.as_deref() == Some(root))
        };
        match self.current().into_iter().filter(fits).collect::<Vec<_>>()[..] {
            [link] => Ok(link),
            [] => {
                let place = if target.is_some() || root.is_some() { " for that target" } else { "" };
                Err(Error::new("unknown-follow-up", format!("The follow-up {label} has no brief{place}."))
                    .suggest(Step::ShowLinks.of(&self.log.task)))
            }
            ref several => {
                let targets = text::join(several.iter().map(|link| &link.of.target), ", ");
                Err(Error::new("ambiguous-target", format!("{label} has several targets: {targets}."))
                    .hint("Name one with --target, and with --target-project-root where two share a key."))
            }
        }
    }

    /// Names a follow-up by its label, and by its target too where another has the same label.
    pub fn selector(&self, of: &Target) -> Selector {
        let mut targets = self.records.iter().filter_map(|record| record.event.target());
        let is_shared = targets.any(|other| other.follow_up == of.follow_up && other != of);
        Selector { target: is_shared.then(|| of.target.clone()), ..Selector::label(&of.follow_up) }
    }
}
