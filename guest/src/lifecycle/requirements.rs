//! Reads the requirements of a brief, and finds one by the id that a worker wrote.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::followup::brief::validate;
use crate::model::lifecycle::Requirement;
use crate::model::requirement_text::split_verify;
use crate::model::{Name, Revision};

const MOST_REQUIREMENTS: usize = 1000;
/// What people write under a heading that they have nothing for.
const NOTHING: [&str; 5] = ["", "none", "n/a", "tbd", "todo"];

/// An id's letters and its number, so that `n-1` and `N-0001` are one.
fn parts_of_id(word: &str) -> Option<(String, u32)> {
    let (letters, digits) = word.split_at(word.find(|character: char| character.is_ascii_digit())?);
    let letters = letters.strip_suffix('-').unwrap_or(letters);
    let is_a_prefix =
        (1..=4).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_a_prefix.then_some((letters.to_ascii_uppercase(), digits.parse().ok()?))
}

pub fn is_same_id(own: &str, typed: &str) -> bool {
    parts_of_id(own).is_some_and(|own| Some(own) == parts_of_id(typed.trim()))
}

/// The ids of the requirements that these texts name, in the requirements' order. Any other word is passed over.
pub fn named_in(written: &[String], requirements: &[Requirement]) -> Vec<String> {
    let words =
        written.iter().flat_map(|text| text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-'));
    let named: std::collections::BTreeSet<_> = words.filter_map(parts_of_id).collect();
    let is_named =
        |requirement: &&Requirement| parts_of_id(&requirement.id).is_some_and(|id| named.contains(&id));
    requirements.iter().filter(is_named).map(|requirement| requirement.id.clone()).collect()
}

pub fn numbered_id(number: usize) -> String {
    format!("N-{number:04}")
}

fn requirement(id: String, stored: &str) -> Requirement {
    let (text, verify) = split_verify(stored);
    Requirement { id, text: text.into(), verify: verify.map(String::from) }
}

/// The words that the user confirmed, whatever the brief has made of them since.
pub fn of_revision(revision: &Revision, label: &Name) -> Vec<Requirement> {
    revision.requirements_for(Some(label)).map(|item| requirement(item.id.to_string(), &item.text)).collect()
}

/// A row's own id, and the rest of it. "S3 uploads work" has none: without a dash, only a colon makes a word an id.
fn split_id(row: &str) -> Option<(&str, &str)> {
    let id = validate::first_word(row);
    let rest = row.split_once(id)?.1.trim_start_matches(['*', '`']);
    let is_an_id =
        parts_of_id(id).is_some() && (rest.starts_with(':') || id.starts_with("N-") || has_padding(id));
    is_an_id.then(|| (id, rest.trim_start_matches([':', '*', ' ', '—', '-'])))
}

/// `REQ-001` is an id, and `UTF-8` is not.
fn has_padding(id: &str) -> bool {
    id.contains("-0")
}

/// A row keeps its own id, and one without gets the lowest `N-` that is free.
pub fn of_brief(path: &str, brief: &str) -> Result<Vec<Requirement>> {
    let invalid =
        |problem: String| Error::new("invalid-brief", format!("{path} is not a valid brief. {problem}"));
    let mut rows: Vec<_> = validate::requirement_rows(brief).iter().map(|row| text::one_line(row)).collect();
    rows.retain(|row| !NOTHING.contains(&text::gist(row).trim_matches(['(', ')', '_', '*'])));
    if rows.len() > MOST_REQUIREMENTS {
        return Err(invalid(format!("It has more than {MOST_REQUIREMENTS} requirements.")));
    }
    let mut taken = std::collections::BTreeSet::new();
    if let Some((id, _)) =
        rows.iter().filter_map(|row| split_id(row)).find(|(id, _)| !taken.insert(parts_of_id(id)))
    {
        return Err(invalid(format!("{id} stands twice under Requirements.")));
    }
    let mut free_ids = (1..).map(numbered_id).filter(|id| !taken.contains(&parts_of_id(id)));
    let read = |row: &String| match split_id(row) {
        Some((id, rest)) => requirement(id.to_ascii_uppercase(), rest),
        None => requirement(free_ids.next().unwrap_or_default(), row),
    };
    Ok(rows.iter().map(read).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(rows: &str) -> Result<Vec<String>> {
        let requirements = of_brief("b.md", &format!("---\na: b\n---\n## Requirements\n\n{rows}"))?;
        Ok(requirements.iter().map(|it| format!("{}|{}|{:?}", it.id, it.text, it.verify)).collect())
    }

    #[test]
    fn a_row_keeps_its_id_and_one_without_gets_a_free_one() {
        let rows = "- UTF-8 names work\n- **N-0001**: Cap it — verify: a 429\n- req-007 Log\n  it\n- r2: S3 works\n- None\n";
        assert_eq!(
            read(rows).unwrap(),
            [
                "N-0002|UTF-8 names work|None",
                "N-0001|Cap it|Some(\"a 429\")",
                "REQ-007|Log it|None",
                "R2|S3 works|None"
            ]
        );
    }

    #[test]
    fn an_id_that_stands_twice_is_refused() {
        assert!(read("- N-0001: a\n- n-1: b\n").unwrap_err().message.contains("n-1 stands twice"));
    }

    #[test]
    fn a_worker_may_spell_an_id_in_any_way() {
        let known = ["N-0001", "N-0002", "R2"].map(|id| requirement(id.into(), "x"));
        assert_eq!(named_in(&["r-2, n-1 (partly)".into(), "N-0009".into()], &known), ["N-0001", "R2"]);
    }
}
