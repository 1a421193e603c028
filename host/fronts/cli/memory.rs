//! `okstra memory`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::arguments::Context;
use crate::app::recall;
use crate::base::error::{Error, Result};
use crate::base::{disk, text};
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::memory::supersession;
use crate::home::memory::{Book, Entry, Excerpt, Filter, NewEntry, Shown};

type SecretKinds<'a> = &'a dyn Fn(&str) -> Result<Vec<String>>;
/// Gives the content digests of the current project's revisions.
type Published<'a> = &'a dyn Fn() -> BTreeSet<String>;

#[derive(Debug, Subcommand)]
pub enum MemoryCommand {
    /// Store a note or a decision
    #[command(after_help = "Example:\n  okstra memory add --text 'Refunds close after 7 days' --tag billing")]
    Add(AddArgs),
    /// Find entries by their words or by a revision id, best first
    #[command(after_help = "Example:\n  okstra memory search daily limit --project shop")]
    Search {
        /// Words, a revision id, a source key or an entry id
        #[arg(required = true)]
        query: Vec<String>,
        #[command(flatten)]
        filter: FilterArgs,
        /// Show at most this many
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: usize,
    },
    /// List entries, newest first
    #[command(after_help = "Example:\n  okstra memory list --type decision --limit 10")]
    List {
        #[command(flatten)]
        filter: FilterArgs,
        /// Show at most this many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print one entry
    #[command(after_help = "Example:\n  okstra memory show shop:main:limits/revision-001")]
    Show {
        /// An entry id or its start, a source key or a revision id
        id: String,
    },
}

#[derive(Debug, Args)]
pub struct AddArgs {
    #[command(flatten)]
    body: BodyArgs,
    /// [default: the first line]
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// Store at most one entry under this key
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    source_key: Option<String>,
    /// What the entry is, such as note or decision
    #[arg(long = "type", value_name = "TYPE", default_value = "note")]
    kind: String,
    /// Where the entry came from
    #[arg(long, default_value = "manual")]
    source: String,
    /// The project that the entry belongs to
    #[arg(long, value_name = "PROJECT_ID", allow_hyphen_values = true)]
    project: Option<String>,
    /// A label; repeat it for more
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Accepted for scripts; adding never asks
    #[arg(long, short)]
    yes: bool,
}

#[derive(Debug, Args)]
#[group(id = "entry-body", required = true, multiple = false)]
struct BodyArgs {
    /// The entry, in Markdown
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Read the entry from a file, or from stdin with -
    #[arg(long, visible_alias = "text-file", value_name = "PATH")]
    file: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct FilterArgs {
    /// Only this project's entries
    #[arg(long, value_name = "PROJECT_ID")]
    project: Option<String>,
    /// Only entries of this type
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// Only entries with this tag
    #[arg(long)]
    tag: Option<String>,
}

impl From<FilterArgs> for Filter {
    fn from(FilterArgs { project, kind, tag }: FilterArgs) -> Self {
        Self { project, kind, tag }
    }
}

/// The secret rules live in the component, hence the callback.
pub fn run(command: MemoryCommand, context: &Context, secret_kinds: SecretKinds) -> Result<Output> {
    let published =
        || context.project().map(|project| recall::published_digests(&project)).unwrap_or_default();
    run_on(&Book::at(&disk::home()?), command, secret_kinds, &published)
}

fn run_on(
    book: &Book,
    command: MemoryCommand,
    secret_kinds: SecretKinds,
    published: Published,
) -> Result<Output> {
    match command {
        MemoryCommand::Add(args) => add(book, args, secret_kinds),
        MemoryCommand::Search { query, filter, limit } => {
            let query = query.join(" ");
            if query.trim().is_empty() {
                return Err(Error::usage("The query is empty.").hint("okstra memory list"));
            }
            let entries = book.search(&query, &filter.into())?;
            listing(book, &entries, limit, Some(&query))
        }
        MemoryCommand::List { filter, limit } => {
            let entries = book.list(&filter.into())?;
            listing(book, &entries, limit.unwrap_or(usize::MAX), None)
        }
        MemoryCommand::Show { id } => Ok(show(book, book.show(&id, published)?)),
    }
}

fn add(book: &Book, args: AddArgs, secret_kinds: SecretKinds) -> Result<Output> {
    let AddArgs { body, title, source_key, kind, source, project, tags, yes: _ } = args;
    let body = match body.file {
        Some(path) if path == Path::new("-") => text::read(std::io::stdin(), Path::new("stdin"))?,
        Some(path) => text::read_file(&path)?,
        None => body.text.unwrap_or_default(),
    };
    let entry = NewEntry { title: title.unwrap_or_default(), body, source_key, kind, source, project, tags };
    refuse_secrets(&entry, secret_kinds)?;
    let added = book.add(entry)?;
    let json =
        json!({"id": added.id, "created": added.created, "path": book.path_of(&added.id).to_string_lossy()});
    let text = if added.created {
        format!("Added {}.", added.id)
    } else {
        format!("Entry {} already has this source key. Nothing was added.", added.id)
    };
    Ok(Output::new(json, text).next(format!("okstra memory show {}", added.id)))
}

/// DS-46. The error names the kinds, never the text.
fn refuse_secrets(entry: &NewEntry, secret_kinds: SecretKinds) -> Result<()> {
    let mut kinds = Vec::new();
    for text in entry.texts() {
        kinds.extend(secret_kinds(text)?);
    }
    kinds.sort();
    kinds.dedup();
    if kinds.is_empty() {
        return Ok(());
    }
    Err(Error::new(
        "secret",
        format!("The entry seems to hold a secret ({}). Nothing was stored.", kinds.join(", ")),
    )
    .hint("Take the secret out, or say where it is kept, and add the entry again.")
    .detail("secretKinds", kinds))
}

/// With the `query` that found them, each entry comes with its excerpt.
fn listing(book: &Book, entries: &[Entry], limit: usize, query: Option<&str>) -> Result<Output> {
    let shown = &entries[..limit.min(entries.len())];
    let (mut lines, mut as_json) = (Vec::new(), Vec::new());
    for entry in shown {
        let mut json = entry_json(book, entry);
        lines.push(listed(entry));
        if let Some(query) = query {
            let Excerpt { excerpt, matched_words } = book.excerpt(entry, query)?;
            let line =
                |excerpt: &String| text::one_line(&format!("    [{}] {excerpt}", matched_words.join(", ")));
            lines.extend(excerpt.as_ref().map(line));
            (json["excerpt"], json["matchedWords"]) = (excerpt.into(), matched_words.into());
        }
        as_json.push(json);
    }
    if entries.is_empty() {
        lines.push("No entries found.".into());
    } else if shown.len() < entries.len() {
        lines.push(format!("{} of {} shown. Raise --limit for more.", shown.len(), entries.len()));
    }
    let next = match shown.first() {
        Some(first) => format!("okstra memory show {}", text::shell_word(&first.id)),
        None if query.is_some() => "okstra memory list".into(),
        None => "okstra memory add --text TEXT".into(),
    };
    Ok(Output::new(json!({"entries": as_json, "total": entries.len()}), lines.join("\n")).next(next))
}

fn listed(entry: &Entry) -> String {
    let day = entry.created_at.get(..10).unwrap_or_default();
    let title = if entry.subject() == entry.title { String::new() } else { format!("  ({})", entry.title) };
    let superseded = supersession(entry).map(|words| format!("  {words}")).unwrap_or_default();
    text::one_line(&format!("{}  {day:10}  {}{title}{superseded}", entry.id, entry.subject()))
}

fn show(book: &Book, Shown { entry, body, namesakes }: Shown) -> Output {
    let fields = [
        ("Entry", entry.id.as_str()),
        ("Title", &entry.title),
        ("Type", &entry.kind),
        ("Project", entry.project.as_deref().unwrap_or_default()),
        ("Tags", &entry.tags.join(", ")),
        ("Added", &entry.created_at),
        ("File", &book.path_of(&entry.id).display().to_string()),
    ];
    let filled = fields.iter().filter(|(_, value)| !value.is_empty());
    let mut lines: Vec<String> = filled.map(|(name, value)| format!("{name:8} {value}")).collect();
    if let Some((words, successor)) = supersession(&entry).zip(entry.superseded_by.as_ref()) {
        lines.push(format!("This entry is {words}: okstra memory show {}", successor.id));
    }
    let namesake =
        |other: &Entry| format!("Another text has this revision id: okstra memory show {}", other.id);
    lines.extend(namesakes.iter().map(namesake));
    let text =
        format!("{}\n\n{}", text::join(lines.iter().map(|line| text::one_line(line)), "\n"), body.trim_end());
    let mut json = entry_json(book, &entry);
    json["body"] = body.into();
    json["namesakes"] = namesakes.into_iter().map(|other| other.id).collect();
    Output::new(json!({"entries": [json]}), text)
}

fn entry_json(book: &Book, entry: &Entry) -> Value {
    let mut json = json!(Entry { supersedes: None, ..entry.clone() });
    // The stored form leaves out an absent key; a program that reads the output always gets one.
    json["sourceKey"] = json!(entry.source_key);
    json["contentDigest"] = json!(entry.content_digest);
    json["supersededBy"] = json!(entry.superseded_by);
    json["path"] = book.path_of(&entry.id).to_string_lossy().into();
    json
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use tempfile::TempDir;

    use super::*;

    #[derive(Parser)]
    struct Cli {
        #[command(subcommand)]
        command: MemoryCommand,
    }

    fn memory(home: &TempDir, words: &[&str]) -> Result<Output> {
        let cli =
            Cli::try_parse_from(["memory"].iter().chain(words)).map_err(|it| Error::usage(it.to_string()))?;
        let secret_kinds = |text: &str| Ok(text.matches("hush").map(|_| "test-key".into()).collect());
        run_on(&Book::at(home.path()), cli.command, &secret_kinds, &BTreeSet::new)
    }

    /// DS-42.
    #[test]
    fn a_registered_summary_is_listed_by_its_subject_and_shown_with_its_body() {
        let home = TempDir::new().unwrap();
        let summary = home.path().join("summary.md");
        std::fs::write(&summary, "\u{feff}# Daily limit\r\n\r\n100\r\n").unwrap();
        let flags = "--title shop:main:a/revision-001 --source-key discussion:shop:main:a/revision-001 \
            --type decision --source discussion --project shop --tag discussion --yes";
        let add: Vec<&str> =
            ["add", "--file", summary.to_str().unwrap()].into_iter().chain(flags.split(' ')).collect();
        let id = memory(&home, &add).unwrap().json["id"].clone();
        assert_eq!(memory(&home, &add).unwrap().json["created"], false);

        let found = memory(&home, &["search", "shop:main:a/revision-001"]).unwrap();
        assert_eq!(found.json["entries"][0]["heading"], "Daily limit");
        assert!(found.text.contains("Daily limit  (shop:main:a/revision-001)"), "{}", found.text);
        let shown = memory(&home, &["show", id.as_str().unwrap()]).unwrap();
        assert_eq!(shown.json["entries"][0]["body"], "# Daily limit\n\n100\n");
    }

    /// DS-46.
    #[test]
    fn a_secret_in_any_field_is_refused_unechoed_and_nothing_is_written() {
        let home = TempDir::new().unwrap();
        let mut commands = vec![vec!["add", "--text", "hush hush"]];
        for flag in ["--title", "--source-key", "--type", "--source", "--project", "--tag"] {
            commands.push(vec!["add", "--text", "Fine", flag, "hush"]);
        }
        for command in commands {
            let error = json!(memory(&home, &command).err().unwrap());
            assert_eq!((&error["code"], &error["secretKinds"]), (&json!("secret"), &json!(["test-key"])));
            assert!(!error.to_string().contains("hush"));
        }
        assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_text_may_begin_with_a_dash_and_its_first_line_is_the_title() {
        let home = TempDir::new().unwrap();
        for text in ["First", "--force is off\nfor good"] {
            memory(&home, &["add", "--text", text]).unwrap();
        }
        let listed = memory(&home, &["list", "--limit", "1"]).unwrap();
        assert_eq!(listed.json["entries"][0]["title"], "--force is off");
        assert_eq!(listed.json["entries"][0].get("sourceKey"), Some(&Value::Null));
        assert!(listed.text.contains("1 of 2 shown"));
    }

    #[test]
    fn an_entry_needs_exactly_one_text_with_something_in_it() {
        let home = TempDir::new().unwrap();
        let code = |words| memory(&home, words).err().unwrap().code;
        assert_eq!(code(&["add"]), "usage");
        assert_eq!(code(&["add", "--text", "a", "--text-file", "b"]), "usage");
        assert_eq!(code(&["add", "--text", " \n"]), "empty-text");
    }
}
