//! A diff as a reviewer sees it. One long file must not push the others out.

use crate::base::text::{Document, code, one_line, shorten};
use crate::lifecycle::building::files::is_lock_file;

const CHARACTERS: usize = 60_000;
const LINE_CHARACTERS: usize = 400;
const MOST_NAMED: usize = 200;
const HEADER: &str = "diff --git ";

/// Behind a quote mark, and with its indentation, which may be what has changed.
fn quoted_line(line: &str) -> String {
    let (indentation, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
    format!("> {indentation}{}\n", one_line(&shorten(rest, LINE_CHARACTERS)))
}

fn files(diff: &str) -> Vec<Vec<String>> {
    let mut files: Vec<Vec<String>> = Vec::new();
    for line in diff.lines() {
        match files.last_mut().filter(|_| !line.starts_with(HEADER)) {
            Some(file) => file.push(quoted_line(line)),
            None => files.push(vec![quoted_line(line)]),
        }
    }
    files
}

/// The most characters that each file may have, so that all of them fit.
fn fair_share(files: &[Vec<String>]) -> usize {
    let mut sizes: Vec<usize> = files.iter().map(|lines| lines.iter().map(String::len).sum()).collect();
    sizes.sort_unstable();
    let mut left = CHARACTERS;
    for (done, size) in sizes.iter().enumerate() {
        let share = left / (sizes.len() - done);
        if *size > share {
            return share;
        }
        left -= size;
    }
    CHARACTERS
}

pub fn add(page: &mut Document, diff: Option<&String>) {
    let Some(diff) = diff else { return };
    let mut files = files(diff);
    let mut cut: Vec<_> = files
        .extract_if(.., |file| is_lock_file(file[0].trim_end()))
        .map(|mut file| file.remove(0))
        .collect();
    let (share, mut shown) = (fair_share(&files), String::new());
    for file in &files {
        let mut size = 0;
        let fitting = file.iter().take_while(|line| {
            size += line.len();
            size <= share
        });
        shown.extend(fitting.map(String::as_str));
        cut.extend((size > share).then(|| file[0].clone()));
    }
    page.paragraph(format!("## The change\n\n{shown}"));
    let path = |header: &String| code(header.trim_end().rsplit(" b/").next().unwrap_or_default());
    let more = cut.len().checked_sub(MOST_NAMED + 1).map(|others| format!("{} more", others + 1));
    page.list(
        "Changed files that are not shown whole, so read them yourself",
        cut.iter().take(MOST_NAMED).map(path).chain(more),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_file_is_cut_and_named_and_the_others_stay_whole() {
        let file = |name: &str, lines: usize| {
            format!("diff --git a/{name} b/{name}\n{}", format!("+    in {name}\n").repeat(lines))
        };
        let mut page = Document::default();
        add(&mut page, Some(&[file("long.py", 50_000), file("Cargo.lock", 3), file("short.py", 3)].concat()));
        assert_eq!(page.0.matches("> +    in short.py\n").count(), 3);
        assert!(page.0.len() < CHARACTERS + 500 && !page.0.contains("in Cargo.lock"));
        assert!(page.0.ends_with("- `Cargo.lock`\n- `long.py`\n"), "{}", &page.0[CHARACTERS - 200..]);
    }
}
