//! Git's conflict markers, in the `merge`, `diff3` and `zdiff3` styles.

use crate::model::Branch;

/// A line with its line end, and its number in the file.
pub type Numbered<'a> = (usize, &'a [u8]);

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Of(Branch),
    Ancestor,
}

pub fn has_conflict(text: &str) -> bool {
    ["<<<<<<<", ">>>>>>>"].iter().all(|marker| text.lines().any(|line| line.starts_with(marker)))
}

/// The file as one branch had it. A conflict that was committed inside another keeps both of its sides.
/// None when the ancestor's section has no closing marker, because a branch's lines could then be taken for it.
pub fn lines_of(bytes: &[u8], branch: Branch) -> Option<Vec<Numbered<'_>>> {
    let (mut open, mut lines) = (Vec::new(), Vec::new());
    for (line, number) in bytes.split_inclusive(|byte| *byte == b'\n').zip(1..) {
        let start = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).get(..7);
        let belongs = !open.contains(&Section::Ancestor)
            && open.first().is_none_or(|outermost| *outermost == Section::Of(branch));
        match (start, open.last_mut()) {
            (Some(b"<<<<<<<"), _) => open.push(Section::Of(Branch::Ours)),
            (Some(b"|||||||"), Some(section)) => *section = Section::Ancestor,
            (Some(b"======="), Some(section)) => *section = Section::Of(Branch::Theirs),
            (Some(b">>>>>>>"), Some(Section::Ancestor)) => return None,
            (Some(b">>>>>>>" | b"=======" | b"|||||||"), _) => drop(open.pop()),
            _ if belongs => lines.push((number, line)),
            _ => {}
        }
    }
    (!open.contains(&Section::Ancestor)).then_some(lines)
}

/// The lines that the `diff3` and `zdiff3` styles show as the ancestor's, without their line ends.
pub fn ancestor_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_ancestors = false;
    text.lines().filter(move |line| {
        let was_ancestors = is_ancestors;
        is_ancestors = line.starts_with("|||||||") || (is_ancestors && !line.starts_with("======="));
        was_ancestors && is_ancestors
    })
}

pub fn text_of(text: &str, branch: Branch) -> Option<String> {
    let lines = lines_of(text.as_bytes(), branch)?;
    Some(lines.into_iter().map(|(_, line)| String::from_utf8_lossy(line)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_branch_gets_its_own_lines_and_neither_gets_the_ancestors() {
        let merged = "a\n<<<<<<< HEAD\nb\n||||||| base\nold\n=======\nc\r\n>>>>>>> topic\nd\n";
        assert_eq!(text_of(merged, Branch::Ours).unwrap(), "a\nb\nd\n");
        assert_eq!(text_of(merged, Branch::Theirs).unwrap(), "a\nc\r\nd\n");
        assert_eq!(ancestor_lines(merged).collect::<Vec<_>>(), ["old"]);
    }

    #[test]
    fn a_conflict_inside_another_loses_no_line() {
        let merged = "<<<<<<< HEAD\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> one\n=======\nc\n>>>>>>> two\n";
        assert_eq!(text_of(merged, Branch::Ours).unwrap(), "a\nb\n");
        assert_eq!(text_of(merged, Branch::Theirs).unwrap(), "c\n");
    }

    #[test]
    fn an_ancestor_without_an_end_is_not_guessed_at() {
        assert_eq!(text_of("<<<<<<< HEAD\na\n||||||| base\nb\n>>>>>>> topic\n", Branch::Ours), None);
    }
}
