//! Where an export lies. Its main file, the proposal, the spec or the decision, stands for all of its files.

use super::pin::ExportPin;
use crate::base::error::{OkUnlessIo, Result};
use crate::base::{names, text};
use crate::model::{Export, ExportFormat, ExportTarget, Name, Revision, TaskKey};
use crate::store::io::Folder;

const CHANGES: &str = "openspec/changes";
const ARCHIVE: &str = "openspec/changes/archive";
const SPECS: &str = "specs";
const DECISIONS: &str = "docs/decisions";

pub struct Places<'a> {
    pub source: &'a Folder,
    pub task: &'a TaskKey,
    pub target: &'a ExportTarget,
}

pub fn folder_of(main_file: &str) -> &str {
    main_file.rsplit_once('/').map_or("", |(folder, _)| folder)
}

impl Places<'_> {
    /// The main file of each export in a folder, with its pin, also where that belongs to another discussion.
    fn pinned_in(&self, folder: &str) -> Result<Vec<(String, ExportPin)>> {
        let file = match self.target.export_format {
            ExportFormat::OpenSpec => "/proposal.md",
            ExportFormat::SpecKit => "/spec.md",
            ExportFormat::Madr => "",
        };
        let mut pinned = Vec::new();
        // A hidden file may be what is left of a write that was cut off.
        let names = self.source.entries(folder)?.into_iter().filter(|name| !name.starts_with('.'));
        for path in names.map(|name| format!("{folder}/{name}{file}")) {
            pinned.extend(ExportPin::read(self.source, &path).ok_unless_io()?.map(|pin| (path, pin)));
        }
        Ok(pinned)
    }

    fn live(&self) -> Result<Vec<(String, ExportPin)>> {
        self.pinned_in(match self.target.export_format {
            ExportFormat::OpenSpec => CHANGES,
            ExportFormat::SpecKit => SPECS,
            ExportFormat::Madr => DECISIONS,
        })
    }

    fn archived(&self) -> Result<Vec<(String, ExportPin)>> {
        if self.target.export_format == ExportFormat::OpenSpec {
            self.pinned_in(ARCHIVE)
        } else {
            Ok(Vec::new())
        }
    }

    fn is_own(&self, pin: &ExportPin) -> bool {
        pin.is_of(self.task, self.target)
    }

    /// Where a recorded export is today: people renumber files, and `openspec archive` moves them.
    pub fn find(&self, export: &Export) -> Result<String> {
        if self.source.exists(export.main_file())? {
            return Ok(export.main_file().into());
        }
        let mut all = self.live()?.into_iter().chain(self.archived()?);
        let moved = all.find(|(_, pin)| self.is_own(pin) && pin.content_digest == export.content_digest);
        Ok(moved.map_or(export.main_file().into(), |(path, _)| path))
    }

    /// Where the next export goes: over the last one, even if it was moved or never recorded, or else to a new place.
    pub fn choose(&self, last: Option<&Export>, revision: &Revision) -> Result<String> {
        let recorded = last.map(|last| last.main_file().to_string());
        if let Some(main_file) = &recorded
            && self.source.exists(main_file).ok_unless_io()? != Some(false)
        {
            return Ok(main_file.clone());
        }
        if let Some((path, _)) = self.live()?.into_iter().find(|(_, pin)| self.is_own(pin)) {
            return Ok(path);
        }
        // An archived change is never written again, and the next one needs another name to be archived under.
        let archived = self.archived()?.iter().filter(|(_, pin)| self.is_own(pin)).count();
        if let Some(recorded) = recorded.filter(|_| archived == 0) {
            return Ok(recorded);
        }
        Ok(match self.target.export_format {
            ExportFormat::OpenSpec if archived == 0 => format!("{CHANGES}/{}/proposal.md", self.name()?),
            ExportFormat::OpenSpec => format!("{CHANGES}/{}-{}/proposal.md", self.name()?, archived + 1),
            ExportFormat::SpecKit => self.new_spec()?,
            ExportFormat::Madr => {
                let title = Name::slug(names::words(revision.subject_text()), "decision");
                let label = self.target.follow_up.iter().flat_map(|label| names::words(label.as_str()));
                let label: String = label.map(|word| format!("-{}", text::fold(word))).collect();
                format!("{DECISIONS}/{:04}-{title}{label}.md", self.next_number(DECISIONS)?)
            }
        })
    }

    /// The last folder is taken again if it has our name and no spec: an export was cut off there.
    fn new_spec(&self) -> Result<String> {
        let (next, name) = (self.next_number(SPECS)?, self.name()?);
        let folder = |number: u32| format!("{number:03}-{name}");
        let spec = |number| format!("{SPECS}/{}/spec.md", folder(number));
        let was_cut_off = self.source.entries(SPECS)?.contains(&folder(next - 1))
            && !self.source.exists(&spec(next - 1))?;
        Ok(spec(if was_cut_off { next - 1 } else { next }))
    }

    /// The export's name, in the ASCII kebab case that OpenSpec and branch names need. Two names can have one ASCII form,
    /// so a name that had to change ends in a digest.
    pub fn name(&self) -> Result<String> {
        let label = self.target.follow_up.as_ref().map(|label| format!("-{label}")).unwrap_or_default();
        let plain = text::fold(&format!("{}{label}", self.task.task));
        let ascii = deunicode::deunicode_with_tofu(&plain, "-").to_ascii_lowercase();
        let words = ascii.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name: String = text::join(words, "-").chars().take(60).collect();
        let name = name.trim_end_matches('-');
        let mut all = self.live()?.into_iter().chain(self.archived()?);
        let is_taken = all.any(|(path, pin)| !self.is_own(&pin) && folder_of(&path).ends_with(name));
        if name == plain && name != "archive" && !is_taken {
            return Ok(plain);
        }
        let mark = text::short_digest(&text::digest(text::fold(&format!("{}/{label}", self.task))), 6);
        Ok(format!("{}-{mark}", if name.is_empty() { "change" } else { name }))
    }

    fn next_number(&self, folder: &str) -> Result<u32> {
        // A longer number is a date, by which Spec Kit can name its folders too.
        let number =
            |name: &String| name.split_once('-').filter(|(it, _)| it.len() < 8)?.0.parse::<u32>().ok();
        Ok(self.source.entries(folder)?.iter().filter_map(number).max().unwrap_or(0) + 1)
    }
}
