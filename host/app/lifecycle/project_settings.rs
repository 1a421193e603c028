//! The settings in `.okstra/project.json` that name files: `reviewRulePacks` and `worktreeSyncDirs`.

use std::path::{Component, Path};

use serde::Deserialize;
use serde_json::Value;

use crate::base::text;
use crate::model::lifecycle::RulePack;
use crate::runtime::folder::STORE;
use crate::runtime::store::PROJECT_FILE;

const MOST_PACKS: usize = 10;
/// The file comes with a clone, and must not be able to send a key or a token to a model.
const PACK_EXTENSIONS: [&str; 4] = ["md", "mdc", "markdown", "txt"];
const SKILL_FILE: &str = "SKILL.md";

#[derive(Default)]
pub struct ProjectSettings {
    pub rule_packs: Vec<RulePack>,
    /// Those that the checkout has.
    pub sync_folders: Vec<String>,
    /// Each is an entry that cannot be used. The others still are.
    pub problems: Vec<String>,
    /// What may be right as it is, as a folder that nobody has made in this clone yet.
    pub notes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct File {
    review_rule_packs: Value,
    worktree_sync_dirs: Value,
}

impl ProjectSettings {
    /// A file that cannot be read has no settings. The component reports it.
    pub fn read(project_root: &Path) -> Self {
        let stored = text::read_file(&project_root.join(STORE).join(PROJECT_FILE)).unwrap_or_default();
        let (file, mut settings) =
            (serde_json::from_str::<File>(&stored).unwrap_or_default(), Self::default());
        for (number, entry) in settings.entries("reviewRulePacks", file.review_rule_packs).iter().enumerate()
        {
            let read = if number < MOST_PACKS {
                rule_pack(project_root, entry)
            } else {
                Err(format!("Only {MOST_PACKS} are read."))
            };
            match read {
                Ok(pack) => settings.rule_packs.push(pack),
                Err(cause) => {
                    settings.problems.push(format!("The review rule pack {entry} is left out. {cause}"))
                }
            }
        }
        for entry in settings.entries("worktreeSyncDirs", file.worktree_sync_dirs) {
            let folder = entry.trim().trim_start_matches("./").trim_end_matches('/').to_string();
            let is_own_name =
                |part| matches!(part, Component::Normal(name) if name != ".git" && name != STORE);
            if folder.is_empty() || !Path::new(&folder).components().all(is_own_name) {
                let problem = format!(
                    "worktreeSyncDirs names {entry:?}, which is no folder of the project's own. It is not linked."
                );
                settings.problems.push(problem);
            } else if !project_root.join(&folder).exists() {
                settings
                    .notes
                    .push(format!("worktreeSyncDirs names {folder}, which your checkout does not have."));
            } else if !settings.sync_folders.contains(&folder) {
                settings.sync_folders.push(folder);
            }
        }
        settings
    }

    fn entries(&mut self, key: &str, value: Value) -> Vec<String> {
        let listed: Option<Vec<String>> = serde_json::from_value(value).unwrap_or_else(|_| {
            self.problems
                .push(format!("{key} in {STORE}/{PROJECT_FILE} is not a list of paths, and is left out."));
            None
        });
        listed.unwrap_or_default()
    }
}

/// An absolute path, or one inside the project. A folder stands for the skill in it.
fn rule_pack(project_root: &Path, entry: &str) -> Result<RulePack, String> {
    let named = project_root.join(entry.trim());
    let file = if named.is_dir() { named.join(SKILL_FILE) } else { named };
    let real = file.canonicalize().map_err(|cause| format!("Cannot read {}: {cause}.", file.display()))?;
    if Path::new(entry.trim()).is_relative() && !real.starts_with(project_root) {
        return Err("A relative path must stay inside the project.".into());
    }
    let extension = real.extension().unwrap_or_default().to_ascii_lowercase();
    if !real.is_file() || !PACK_EXTENSIONS.iter().any(|known| extension == *known) {
        return Err(format!("A pack is a Markdown or text file, or a folder with a {SKILL_FILE}."));
    }
    let text = text::read_file(&real).map_err(|error| error.message)?;
    Ok(RulePack { name: entry.into(), text })
}
