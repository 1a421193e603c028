//! The records of `links.jsonl`. It is a log of its own, so that linking never changes the draft version.

use crate::error::{Error, Result, words};
use crate::export::Outlet;
use crate::ids::{Id, RecordId, RequirementId};
use crate::io::Folder;
use crate::log::{Log, Record, kinds};
use crate::names::{Name, TaskKey, TypedKey};
use crate::records::{Publication, data};
use crate::text;

kinds!(LinkEvent in "discussion/links.jsonl" {
    Linked(Link) = 'L' "link",
    IntentConfirmed(Intent) = 'C' "intent",
    Applied(Apply) = 'Y' "apply",
    Amended(Amendment) = 'Z' "amendment",
    Retired(Retirement) = 'G' "retirement",
    Exported(Export) = 'H' "export",
    ExportKept(ExportKeep) = 'I' "export-keep",
    ExportRetired(ExportRetirement) = 'J' "export-retirement",
});

words!(EndStateKind, "a kind of end state" { Expected = "EB", Preserved = "PB", Outcome = "EO" });
words!(ApplyChoice, "a choice" { Keep = "keep", Adopt = "adopt" });
words!(ApplyResult, "a result" { Kept = "kept", Adopted = "adopted", Routed = "routed-to-plan-amendment" });

data! {
    /// One follow-up: a label's work, as one task of one project.
    #[cfg_attr(test, schemars(description = ""))]
    pub struct Target {
        pub follow_up: Name,
        pub target: TaskKey,
        /// None for the discussion's own project, so that the project can move.
        pub target_project_root: Option<String>,
    }

    pub struct Link {
        #[serde(flatten)]
        pub of: Target,
        pub brief_path: String,
        pub brief_digest: String,
        pub revision_id: String,
        pub content_digest: String,
        pub requirement_ids: Vec<RecordId>,
        pub end_states: Vec<EndState>,
    }

    pub struct EndState {
        pub requirement: RequirementId,
        pub kind: EndStateKind,
        /// A way to observe the requirement that the revision lacks: new meaning, until the user confirms it.
        pub how: Option<String>,
        pub confirmed_by: Option<Id<'C'>>,
    }

    pub struct Intent {
        #[serde(flatten)]
        pub of: Target,
        pub requirement_ids: Vec<RequirementId>,
    }

    pub struct Apply {
        #[serde(flatten)]
        pub of: Target,
        pub previous_revision_id: String,
        pub revision_id: String,
        /// Two branches can publish one revision id, and a choice holds only for the text that the user saw.
        pub content_digest: String,
        pub choice: ApplyChoice,
        pub result: ApplyResult,
        /// The latest plan when the adoption was routed. Only a later one can amend it.
        pub plan_report: Option<String>,
        pub plan_report_seq: u32,
    }

    pub struct Amendment {
        #[serde(flatten)]
        pub of: Target,
        pub previous_revision_id: String,
        pub revision_id: String,
        pub apply: RecordId,
        pub plan_report: String,
        pub plan_report_seq: u32,
        /// Changed requirements whose ids the approved plan does not mention.
        pub unmentioned_requirements: Vec<RecordId>,
    }

    pub struct Retirement {
        #[serde(flatten)]
        pub of: Target,
        pub reason: String,
    }

    pub struct Export {
        #[serde(flatten)]
        pub of: Outlet,
        pub files: Vec<ExportedFile>,
        pub revision_id: String,
        pub content_digest: String,
        pub requirement_ids: Vec<RecordId>,
    }

    #[derive(PartialEq)]
    pub struct ExportedFile {
        pub path: String,
        pub digest: String,
    }

    /// The user has seen a newer revision, and leaves the export on the previous one.
    pub struct ExportKeep {
        #[serde(flatten)]
        pub of: Outlet,
        pub previous_revision_id: String,
        pub revision_id: String,
        pub content_digest: String,
    }

    pub struct ExportRetirement {
        #[serde(flatten)]
        pub of: Outlet,
        pub reason: String,
    }
}

impl Export {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// The file by which the export is found.
    pub fn lead(&self) -> &str {
        self.paths().next().unwrap_or_default()
    }
}

impl PartialEq for Target {
    /// The root names the project. Its id may still change, where it has no `project.json` yet.
    fn eq(&self, other: &Self) -> bool {
        (&self.follow_up, &self.target.group, &self.target.task, &self.target_project_root)
            == (&other.follow_up, &other.target.group, &other.target.task, &other.target_project_root)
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
            _ => None,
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

    pub fn next_id<const PREFIX: char>(&self) -> Id<PREFIX> {
        Id(self.records.iter().filter(|record| record.id.prefix == PREFIX).count() as u32 + 1)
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

    /// A later link takes a follow-up out of retirement.
    pub fn retirement(&self, of: &Target) -> Found<'_, Retirement> {
        let found = self
            .latest(of, |event| if let LinkEvent::Retired(retired) = event { Some(retired) } else { None });
        found.filter(|(retired, _)| self.link(of).is_none_or(|(linked, _)| linked.seq < retired.seq))
    }

    fn last<'a, T>(&'a self, body: impl Fn(&'a LinkEvent) -> Option<&'a T>) -> Found<'a, T> {
        self.records.iter().rev().find_map(|record| Some((record, body(&record.event)?)))
    }

    pub fn export(&self, of: &Outlet) -> Found<'_, Export> {
        self.last(|event| match event {
            LinkEvent::Exported(export) if export.of == *of => Some(export),
            _ => None,
        })
    }

    pub fn export_kept(&self, of: &Outlet, publication: &Publication) -> Found<'_, ExportKeep> {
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
    pub fn export_retirement(&self, of: &Outlet) -> Found<'_, ExportRetirement> {
        let found = self.last(|event| match event {
            LinkEvent::ExportRetired(retired) if retired.of == *of => Some(retired),
            _ => None,
        });
        found.filter(|(retired, _)| self.export(of).is_none_or(|(exported, _)| exported.seq < retired.seq))
    }

    /// Each outlet's latest export, in the order in which they were first written.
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
            [] => Err(Error::new("unknown-follow-up", format!("No such follow-up of {label} has a brief."))
                .hint(self.log.task.command("links", ""))),
            ref several => {
                let targets = text::join(several.iter().map(|link| &link.of.target), ", ");
                Err(Error::new("ambiguous-target", format!("{label} has several targets: {targets}."))
                    .hint("Name one with --target, and with --target-project-root where two share a key."))
            }
        }
    }

    /// The flags that name this follow-up in a hint.
    pub fn flags(&self, of: &Target) -> String {
        let mut targets = self.records.iter().filter_map(|record| record.event.target());
        let shared = targets.any(|other| other.follow_up == of.follow_up && other != of);
        let target = if shared { format!(" --target {}", of.target.shell_word()) } else { String::new() };
        format!("--follow-up {}{target}", text::shell_word(of.follow_up.as_str()))
    }
}
