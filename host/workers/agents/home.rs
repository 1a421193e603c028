//! Builds an agent's private home from the user's own, and starts an agent outside the project.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Map, Value};
use toml::Table;

use crate::base::text;
use crate::workers::launch::{Context, Launch};

/// The folder that `variable` names, or else `default` in the user's home.
pub fn users_folder(context: &Context, variable: &str, default: &str) -> PathBuf {
    context.variable(variable).map_or_else(|| context.user_home().join(default), PathBuf::from)
}

/// The `kept` keys of a TOML file, which need not exist.
pub fn kept_of_toml(path: &Path, kept: &[&str]) -> io::Result<Table> {
    let parsed = text_if_present(path)?.parse::<Table>();
    let mut settings = parsed.map_err(|error| invalid(path.display(), error.message()))?;
    settings.retain(|key, _| kept.contains(&key));
    Ok(settings)
}

/// A JSON file, which need not exist and may have comments.
pub fn json_object(path: &Path) -> io::Result<Map<String, Value>> {
    parse_object(&text_if_present(path)?).map_err(|error| invalid(path.display(), error))
}

pub fn kept_of_json(path: &Path, kept: &[&str]) -> io::Result<Map<String, Value>> {
    Ok(only(json_object(path)?, kept))
}

pub fn kept_of_json_text(text: &str, kept: &[&str]) -> io::Result<Map<String, Value>> {
    Ok(only(parse_object(text)?, kept))
}

fn parse_object(text: &str) -> io::Result<Map<String, Value>> {
    let parsed: Option<_> =
        jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(io::Error::other)?;
    Ok(parsed.unwrap_or_default())
}

fn only(object: Map<String, Value>, kept: &[&str]) -> Map<String, Value> {
    object.into_iter().filter(|(key, _)| kept.contains(&key.as_str())).collect()
}

fn text_if_present(path: &Path) -> io::Result<String> {
    if path.exists() { text::read_file(path).map_err(io::Error::other) } else { Ok(String::new()) }
}

pub fn invalid(place: impl std::fmt::Display, problem: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{place}: {problem}"))
}

/// Links each entry of `from` that `to` lacks. The agent can then use what it has once downloaded, and add to it,
/// while the sandbox keeps the originals from being changed.
pub fn link_entries(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from).into_iter().flatten().flatten() {
        let link = to.join(entry.file_name());
        if !link.exists() {
            symlink(entry.path(), link)?;
        }
    }
    Ok(())
}

/// For an agent that runs the hooks or plugins of the folder where it starts, and has no switch against that.
/// `shell_advice` tells the executor how to run a command in the project.
pub fn start_outside_the_project(
    launch: &mut Launch,
    context: &Context,
    folder: PathBuf,
    shell_advice: &str,
) {
    launch.folder = folder;
    launch.input = format!(
        "{}\n\nThe project is the folder {}, not your working directory. Give your tools absolute paths in it, and \
         cite paths relative to it.\n",
        launch.input.trim_end(),
        context.places.working_folder.display()
    );
    if context.is_executor() {
        launch.input += &format!("Your shell starts elsewhere, so {shell_advice}.\n");
    }
}

/// An outermost bash whose input is a socket takes itself for a remote shell and reads `.bashrc`, which may export
/// the credentials that were removed.
pub fn keep_bash_from_the_profile(launch: &mut Launch) {
    launch.set("SHLVL", "2");
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn settings_are_read_as_people_save_them_and_only_the_kept_keys_stay() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        let kept = || kept_of_json(&path, &["model"]).map(Value::Object);
        assert_eq!(kept().unwrap(), json!({}));
        for (text, expected) in [
            (
                "\u{feff}// Mine\r\n{\"model\": \"a//b\", /* */ \"hooks\": [1,],}\r\n",
                json!({"model": "a//b"}),
            ),
            ("// Nothing yet\n", json!({})),
        ] {
            fs::write(&path, text).unwrap();
            assert_eq!(kept().unwrap(), expected);
        }
        fs::write(&path, "{\"model\": ").unwrap();
        assert!(kept().unwrap_err().to_string().contains("settings.json: "));
    }
}
