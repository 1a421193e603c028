//! The name of a new task, made from its start input.

use super::io::{Folder, Host};
use super::tasks;
use crate::base::error::Result;
use crate::base::wit::Task;
use crate::base::{names, text};
use crate::model::{Name, TaskKey, start_input};

const SLUG_WORDS: usize = 4;
const FILLER: &[&str] = &[
    "a", "an", "the", "to", "of", "for", "in", "on", "at", "and", "or", "we", "i", "our", "is", "be", "it",
    "should", "want", "need", "please", "let", "s", "how", "can", "do", "that", "with", "after", "before",
    "when", "from", "by", "each",
];
/// What templates put before a title's colon, beside a number.
const TEMPLATE_WORDS: &[&str] =
    &["feature", "specification", "spec", "request", "proposal", "design", "doc", "rfc", "kep", "adr", "prd"];
/// Such a file is known by its folder.
const STOCK_FILE_NAMES: &[&str] = &["readme", "index", "spec"];

pub fn name_after(host: &dyn Host, start: &str, project_name: &str) -> Result<Task> {
    name_or(host, start, project_name, "discussion")
}

/// `fallback` is the name where the words give none.
pub fn name_or(host: &dyn Host, start: &str, project_name: &str, fallback: &str) -> Result<Task> {
    let store = Folder::store(host, None)?;
    let (project, _) = tasks::project_id(&store, project_name)?;
    let start = start.trim();
    let title = title_of_file(host, start);
    let telling = title.as_deref().map_or_else(|| telling_part(start), without_template_words);
    let words = names::words(telling).filter(|word| !FILLER.contains(&text::fold(word).as_str()));
    let slug = Name::slug(words.take(SLUG_WORDS), fallback);
    let taken: Vec<_> =
        tasks::filed(&store, &project)?.iter().flat_map(|task| task.names()).cloned().collect();
    let mut task = slug.clone();
    for number in 2.. {
        if !taken.contains(&task) {
            break;
        }
        task = Name::parse(&format!("{slug}-{number}"))?;
    }
    Ok(tasks::new_task(TaskKey::new(project, Name::parse(tasks::DEFAULT_GROUP)?, task)))
}

/// A host need not grant the source for this call, and a file that cannot be read is reported by `prepare`.
fn title_of_file(host: &dyn Host, start: &str) -> Option<String> {
    let source = Folder::source(host).ok()?;
    let path = source.spelling_on_disk(start.trim_start_matches("./")).ok()?;
    let document = source.text(&path, text::LIMIT).ok()??;
    start_input::title(&document)
}

/// `KEP-753: Sidecar containers` is about sidecar containers.
fn without_template_words(title: &str) -> &str {
    let is_stock =
        |word: &str| word.parse::<u32>().is_ok() || TEMPLATE_WORDS.contains(&text::fold(word).as_str());
    match title.split_once(':') {
        Some((label, rest)) if names::words(label).all(is_stock) && names::words(rest).next().is_some() => {
            rest
        }
        _ => title,
    }
}

/// A path or a URL is named by its last part, without the extension.
fn telling_part(start: &str) -> &str {
    if start.contains(char::is_whitespace) {
        return start;
    }
    let mut stems = start.trim_end_matches('/').rsplit('/').filter_map(|part| part.split('.').next());
    let last = stems.next().unwrap_or(start);
    let is_stock = STOCK_FILE_NAMES.contains(&text::fold(last).as_str());
    stems.next().filter(|folder| is_stock && !folder.is_empty()).unwrap_or(last)
}
