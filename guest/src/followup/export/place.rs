//! Where an export lies. Its main file, the proposal, the spec or the decision, stands for all of its files.

use std::cmp::Reverse;

use super::naming::{self, KebabName};
use super::pin::ExportPin;
use super::scheme::{Members, Scheme};
use super::series;
use crate::base::error::{OkUnlessIo, Result};
use crate::model::{Export, ExportFormat, ExportTarget, Revision, TaskKey};
use crate::store::io::Folder;
use crate::store::source_tree::{self, extension, file_name, folder_of, join};

const PROPOSAL: &str = "proposal.md";
const SPEC: &str = "spec.md";
/// Where `openspec archive` puts a change, beside the live ones.
const ARCHIVE: &str = "archive";
/// At most this many files of the whole project are read in search of a pin.
const MOST_CANDIDATES: usize = 5000;

pub struct Places<'a> {
    pub source: &'a Folder,
    pub task: &'a TaskKey,
    pub target: &'a ExportTarget,
}

impl Places<'_> {
    /// The main file of the export with this name in a series' folder.
    fn main_file(&self, folder: &str, name: &str) -> String {
        match self.target.export_format {
            ExportFormat::OpenSpec => join(folder, &format!("{name}/{PROPOSAL}")),
            ExportFormat::SpecKit => join(folder, &format!("{name}/{SPEC}")),
            ExportFormat::Madr => join(folder, &format!("{name}.md")),
        }
    }

    fn is_archived(&self, main_file: &str) -> bool {
        self.target.export_format == ExportFormat::OpenSpec
            && file_name(folder_of(folder_of(main_file))) == ARCHIVE
    }

    /// The folder of the series that a main file belongs to.
    pub fn series_of<'p>(&self, main_file: &'p str) -> &'p str {
        let own_folder = folder_of(main_file);
        match self.target.export_format {
            ExportFormat::Madr => own_folder,
            _ if self.is_archived(main_file) => folder_of(folder_of(own_folder)),
            ExportFormat::OpenSpec | ExportFormat::SpecKit => folder_of(own_folder),
        }
    }

    /// Those of the files that have a pin, also where it belongs to another discussion.
    fn pinned(&self, paths: impl IntoIterator<Item = String>) -> Result<Vec<(String, ExportPin)>> {
        let mut pinned = Vec::new();
        for path in paths {
            pinned.extend(ExportPin::read(self.source, &path).ok_unless_io()?.map(|pin| (path, pin)));
        }
        Ok(pinned)
    }

    /// The main file of each export in a folder, with its pin.
    fn pinned_in(&self, folder: &str) -> Result<Vec<(String, ExportPin)>> {
        // A hidden file may be what is left of a write that was cut off.
        let names = self.source.entries(folder)?.into_iter().filter(|name| !name.starts_with('.'));
        self.pinned(names.map(|name| self.main_file(folder, name.strip_suffix(".md").unwrap_or(&name))))
    }

    fn archived_in(&self, folder: &str) -> Result<Vec<(String, ExportPin)>> {
        if self.target.export_format == ExportFormat::OpenSpec {
            self.pinned_in(&join(folder, ARCHIVE))
        } else {
            Ok(Vec::new())
        }
    }

    fn is_own(&self, pin: &ExportPin) -> bool {
        pin.is_of(self.task, self.target)
    }

    /// Where a recorded export is today: people renumber and move files, and `openspec archive` moves them too.
    /// Where it is nowhere, this is its recorded place.
    pub fn find(&self, export: &Export) -> Result<String> {
        let recorded = export.main_file();
        if self.source.exists(recorded)? {
            return Ok(recorded.into());
        }
        let folder = self.series_of(recorded);
        let nearby = [self.pinned_in(folder)?, self.archived_in(folder)?].concat();
        if let Some(path) = self.newest_own(nearby, export) {
            return Ok(path);
        }
        let anywhere = self.pinned(self.possible_main_files(file_name(recorded))?)?;
        Ok(self.newest_own(anywhere, export).unwrap_or(recorded.into()))
    }

    /// A live file may pin another revision than its record, since it is written before it is recorded. An archived
    /// change that does so is an earlier export.
    fn newest_own(&self, pinned: Vec<(String, ExportPin)>, export: &Export) -> Option<String> {
        let own = pinned.into_iter().filter(|(path, pin)| {
            self.is_own(pin) && (pin.content_digest == export.content_digest || !self.is_archived(path))
        });
        own.min_by_key(|(_, pin)| Reverse(pin.revision_id.clone())).map(|(path, _)| path)
    }

    /// Those of the whole project, the likeliest first. A pin does not name its format, so the file's name must.
    fn possible_main_files(&self, recorded_name: &str) -> Result<Vec<String>> {
        let mut paths = source_tree::files(self.source)?;
        let proposals = paths.iter().filter(|path| file_name(path) == PROPOSAL);
        let deltas: Vec<_> = proposals.map(|path| join(folder_of(path), "specs/")).collect();
        paths.retain(|path| match self.target.export_format {
            ExportFormat::OpenSpec => file_name(path) == PROPOSAL,
            // An OpenSpec change holds a `spec.md` as well.
            ExportFormat::SpecKit => file_name(path) == SPEC && !deltas.iter().any(|it| path.starts_with(it)),
            ExportFormat::Madr => {
                extension(path) == Some("md") && ![PROPOSAL, SPEC].contains(&file_name(path))
            }
        });
        paths.sort_by_key(|path| file_name(path) != recorded_name);
        paths.truncate(MOST_CANDIDATES);
        Ok(paths)
    }

    /// Where the next export goes: over the last one, even if it was moved or never recorded, or else to a new place.
    /// `last` is what [`Self::find`] gave, and `output` the folder that the user named.
    pub fn choose(&self, last: Option<&str>, output: Option<&str>, revision: &Revision) -> Result<String> {
        let folder = match (output, last) {
            (Some(output), _) => series::named_folder(self.source, output)?,
            (None, Some(last)) => self.series_of(last).into(),
            (None, None) => series::folder(self.source, self.target.export_format)?,
        };
        // An archived change is never written again, and the next one needs another name to be archived under.
        let mut archived = self.archived_in(&folder)?;
        archived.retain(|(_, pin)| self.is_own(pin));
        let last = last.filter(|last| self.series_of(last) == folder && !self.is_archived(last));
        if let Some(last) = last
            && self.source.exists(last).ok_unless_io()? != Some(false)
        {
            return Ok(last.into());
        }
        if let Some((path, _)) = self.pinned_in(&folder)?.into_iter().find(|(_, pin)| self.is_own(pin)) {
            return Ok(path);
        }
        if let Some(last) = last.filter(|_| archived.is_empty()) {
            return Ok(last.into());
        }
        let name = match self.target.export_format {
            ExportFormat::OpenSpec if archived.is_empty() => self.kebab_name(&folder)?,
            ExportFormat::OpenSpec => format!("{}-{}", self.kebab_name(&folder)?, archived.len() + 1),
            ExportFormat::SpecKit => self.new_spec(&folder, revision)?,
            ExportFormat::Madr => self.new_decision(&folder, revision)?,
        };
        Ok(self.main_file(&folder, &name))
    }

    /// The last folder is taken again if it has our name and no spec: an export was cut off there.
    fn new_spec(&self, folder: &str, revision: &Revision) -> Result<String> {
        let (mut names, title) = (self.source.entries(folder)?, self.kebab_name(folder)?);
        // A folder's name may look like a file's, as `002-upgrade-next.js` does.
        let has_a_spec = |name: &str| self.source.exists(&self.main_file(folder, name)).unwrap_or(false);
        names.retain(|name| !source_tree::is_surely_a_file(name) || has_a_spec(name));
        let scheme = Members::among(&names).scheme().unwrap_or(Scheme::numbered(3));
        if let Some(last) =
            scheme.last_name(&title).filter(|last| last.ends_with(&title) && names.contains(last))
            && !self.source.exists(&self.main_file(folder, &last))?
        {
            return Ok(last);
        }
        self.free_name(folder, &scheme, &title, revision)
    }

    fn new_decision(&self, folder: &str, revision: &Revision) -> Result<String> {
        let mut names = self.source.entries(folder)?;
        // A folder for a year is no decision, and its number no place in the series.
        names.retain(|name| !name.bytes().all(|byte| byte.is_ascii_digit()));
        let members = Members::among(&names);
        let scheme = members.scheme().or(members.scheme_of_titles()).unwrap_or(Scheme::numbered(4));
        self.free_name(
            folder,
            &scheme,
            &naming::decision_title(revision.subject_text(), self.target),
            revision,
        )
    }

    /// A series without numbers can already have the name.
    fn free_name(&self, folder: &str, scheme: &Scheme, title: &str, revision: &Revision) -> Result<String> {
        let time = &revision.confirmation.origin.at;
        let name = scheme.next_name(title, time);
        if self.source.exists(&self.main_file(folder, &name))? {
            return Ok(scheme.next_name(&naming::made_distinct(title, self.task, self.target), time));
        }
        Ok(name)
    }

    /// Two names can have one ASCII form, so one that is taken, or that lost more than its accents, ends in a digest.
    pub fn kebab_name(&self, folder: &str) -> Result<String> {
        let name = KebabName::of(self.task, self.target);
        let mut all = self.pinned_in(folder)?.into_iter().chain(self.archived_in(folder)?);
        let is_taken = all.any(|(path, pin)| !self.is_own(&pin) && folder_of(&path).ends_with(&name.text));
        if name.is_faithful && name.text != ARCHIVE && !is_taken {
            return Ok(name.text);
        }
        Ok(naming::made_distinct(&name.text, self.task, self.target))
    }
}
