//! The briefs that a project holds, for the fronts that offer them.

use super::project::Project;
use crate::base::error::Result;
use crate::base::text;
use crate::runtime::folder::{Folder, STORE};

pub struct Brief {
    pub group: String,
    /// The file's name without `.md`, which by default is also its follow-up's task.
    pub name: String,
}

fn folder(project: &Project) -> Result<Folder> {
    Folder::in_store(&project.root, "briefs", false)
}

pub fn list(project: &Project) -> Result<Vec<Brief>> {
    let (folder, mut briefs) = (folder(project)?, Vec::new());
    for group in folder.entries("")? {
        // A stray file beside the groups has no entries.
        let files = folder.entries(&group).unwrap_or_default();
        let names = files.iter().filter_map(|file| file.strip_suffix(".md"));
        briefs.extend(names.map(|name| Brief { group: group.clone(), name: name.into() }));
    }
    briefs.sort_by_key(Brief::path);
    Ok(briefs)
}

impl Brief {
    fn file(&self) -> String {
        format!("{}/{}.md", self.group, self.name)
    }

    /// From the project's root.
    pub fn path(&self) -> String {
        format!("{STORE}/briefs/{}", self.file())
    }

    pub fn read(&self, project: &Project) -> Result<String> {
        let (bytes, _) = folder(project)?.read(&self.file(), 0, text::LIMIT as u32 + 1)?.unwrap_or_default();
        text::read(&bytes[..], self.path().as_ref())
    }
}
