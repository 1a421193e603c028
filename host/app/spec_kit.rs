//! Makes an exported specification Spec Kit's active feature. Its commands work on the folder that
//! `.specify/feature.json` names, whatever a feature's number or the branch.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::runtime::folder::Folder;

const POINTER: &str = ".specify/feature.json";
const KEY: &str = "feature_directory";
const OVERRIDE: &str = "SPECIFY_FEATURE_DIRECTORY";
const MOST_BYTES: u32 = 1 << 20;

#[derive(Serialize)]
pub struct ActiveFeature {
    /// The pointer's path from the project's root.
    pub file: String,
    /// The feature's folder, from Spec Kit's root.
    pub directory: String,
    /// Another feature, which was active until now.
    pub previous: Option<String>,
    #[serde(skip)]
    root: PathBuf,
}

impl ActiveFeature {
    /// The variable that outranks the pointer, if it names another feature.
    pub fn overridden_by(&self) -> Option<&'static str> {
        let named = std::env::var_os(OVERRIDE).filter(|it| !it.is_empty())?;
        (!self.is_named_by(named)).then_some(OVERRIDE)
    }

    fn is_named_by(&self, folder: impl AsRef<Path>) -> bool {
        self.root.join(folder) == self.root.join(&self.directory)
    }
}

/// `spec` is a path from the project's root. Where Spec Kit is not set up, nothing is written.
pub fn activate(project_root: &Path, spec: &str) -> Result<Option<ActiveFeature>> {
    let feature = Path::new(spec).parent().unwrap_or(Path::new(""));
    let is_set_up = |folder: &&Path| project_root.join(folder).join(".specify").is_dir();
    let Some(root) = feature.ancestors().skip(1).find(is_set_up) else { return Ok(None) };
    let mut active = ActiveFeature {
        file: root.join(POINTER).to_string_lossy().into(),
        directory: feature.strip_prefix(root).unwrap_or(feature).to_string_lossy().into(),
        previous: None,
        root: project_root.join(root),
    };

    let project = Folder::for_export(project_root)?;
    let mut pointer = read(&project, &active.file)?;
    let named = pointer.get(KEY).and_then(Value::as_str).filter(|it| !it.is_empty());
    if !named.is_some_and(|named| active.is_named_by(named)) {
        active.previous = named.map(String::from);
        pointer.insert(KEY.into(), active.directory.clone().into());
        project.replace_alone(&active.file, format!("{:#}\n", Value::Object(pointer)).as_bytes())?;
    }
    Ok(Some(active))
}

fn read(project: &Folder, file: &str) -> Result<Map<String, Value>> {
    let (bytes, _) = project.read(file, 0, MOST_BYTES)?.unwrap_or_default();
    let content = text::read(&bytes[..], file.as_ref())?;
    if content.trim().is_empty() {
        return Ok(Map::new());
    }
    serde_json::from_str(&content)
        .map_err(|cause| Error::new("io", format!("{file} is not a JSON object: {cause}.")))
}
