//! The folder in which a project keeps its decisions, specifications or changes.

use regex_lite::Regex;

use super::scheme::Members;
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::text;
use crate::model::ExportFormat;
use crate::store::io::Folder;
use crate::store::source_tree::{extension, file_name, join};

/// The files in which adr-tools, Log4brains and npm's `adr` name their folder, each with a pattern for it.
const DECISION_SETTINGS: [(&str, &str); 3] = [
    (".adr-dir", r"(\S.*)"),
    // A package's own folder is indented further than the project's, so the least indented match counts.
    (".log4brains.yml", r#"(?m)^ *adrFolder: *["']?([^"'#\n]+)"#),
    (".adr.json", r#""path"\s*:\s*"([^"]+)""#),
];

/// A series is looked for at the top of the project, and in these folders.
const DOCUMENT_FOLDERS: [&str; 7] =
    [".github", ".specify", "architecture", "design", "doc", "docs", "documentation"];
/// As deep as `docs/dev/architecture/decisions`.
const MOST_LEVELS: usize = 4;

fn default_folder(format: ExportFormat) -> &'static str {
    match format {
        ExportFormat::OpenSpec => "openspec/changes",
        ExportFormat::SpecKit => "specs",
        ExportFormat::Madr => "docs/decisions",
    }
}

/// The folder that a tool's settings name; else the usual place that holds the longest series; else the default.
pub fn folder(source: &Folder, format: ExportFormat) -> Result<String> {
    if format == ExportFormat::Madr
        && let Some(configured) = configured_folder(source)?
    {
        return Ok(configured);
    }
    let (mut best, mut best_length) = (default_folder(format).to_string(), None);
    for path in usual_places(source)? {
        let length = series_length(source, format, &path)?;
        let wins_a_tie = length == best_length && path == default_folder(format);
        if length > best_length || wins_a_tie {
            best = if format == ExportFormat::OpenSpec { join(&path, "changes") } else { path };
            best_length = length;
        }
    }
    Ok(best)
}

/// None where this is no folder of the format. `Some(0)` for one that is ready for its first entry.
fn series_length(source: &Folder, format: ExportFormat, path: &str) -> Result<Option<usize>> {
    let name = text::fold(file_name(path)).replace('_', "-");
    match format {
        ExportFormat::OpenSpec if name == "openspec" => Ok(Some(0)),
        ExportFormat::Madr if is_a_name_for_decisions(&name) => {
            let names = names_in(source, path)?;
            // At the top of a project, `decisions` may as well be a package of its code.
            let has_documents =
                names.iter().any(|name| matches!(extension(name), Some("md" | "adoc" | "rst")));
            Ok((has_documents || path.contains('/')).then(|| Members::among(&names).count()))
        }
        ExportFormat::SpecKit
            if matches!(name.as_str(), "specs" | "spec" | "specifications" | "features") =>
        {
            let mut specifications = 0;
            for name in names_in(source, path)? {
                let exists = source.exists(&format!("{path}/{name}/spec.md")).ok_unless_io()?;
                specifications += usize::from(exists == Some(true));
            }
            Ok((specifications > 0).then_some(specifications))
        }
        _ => Ok(None),
    }
}

/// `adr`, `decisions`, `decision-log`, `architecture-decision-records` and the like.
fn is_a_name_for_decisions(name: &str) -> bool {
    let endings = ["decisions", "decision-records", "decision-log"];
    matches!(name, "adr" | "adrs") || endings.iter().any(|ending| name.ends_with(ending))
}

fn names_in(source: &Folder, folder: &str) -> Result<Vec<String>> {
    Ok(source.entries(folder).ok_unless_io()?.unwrap_or_default())
}

/// What lies at the top of the project or in its documentation, the nearest to the top first.
fn usual_places(source: &Folder) -> Result<Vec<String>> {
    let mut places = names_in(source, "")?;
    let mut level = places.clone();
    level.retain(|name| DOCUMENT_FOLDERS.contains(&text::fold(name).as_str()));
    for _ in 1..MOST_LEVELS {
        for folder in std::mem::take(&mut level) {
            let names = names_in(source, &folder)?.into_iter();
            let folders = names.filter(|name| !name.contains('.') && name != "node_modules");
            level.extend(folders.map(|name| join(&folder, &name)));
        }
        places.extend(level.iter().cloned());
    }
    Ok(places)
}

fn configured_folder(source: &Folder) -> Result<Option<String>> {
    for (file, pattern) in DECISION_SETTINGS {
        let Some(settings) = source.text(file, text::LIMIT)? else { continue };
        let pattern = Regex::new(pattern).expect("the pattern is valid");
        let indentation = |line: &str| line.len() - line.trim_start().len();
        if let Some(found) = pattern.captures_iter(&settings).min_by_key(|found| indentation(&found[0])) {
            let folder = named_folder(source, found[1].trim());
            let blame = |error: Error| Error { message: format!("{file}: {}", error.message), ..error };
            return folder.map(Some).map_err(blame);
        }
    }
    Ok(None)
}

/// A folder that a person or a settings file names, as a plain path from the project's root.
pub fn named_folder(source: &Folder, named: &str) -> Result<String> {
    let names: Vec<_> = named.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    let is_forbidden = |name: &&str| matches!(text::fold(name).as_str(), ".." | ".git" | ".okstra");
    if named.starts_with('/') || names.iter().any(is_forbidden) {
        let message = format!("{named} is not a folder of the project's source, so no export can go there.");
        return Err(Error::new("invalid-output", message).hint("Name a folder of the project with --output."));
    }
    source.spelling_on_disk(&names.join("/"))
}
