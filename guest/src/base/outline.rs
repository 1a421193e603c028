//! A Markdown document that can be cut to a size, and then says what it leaves out.

use super::text::Document;

/// How much a row is missed when there is no room for it. The earlier cases get room first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    /// It is never left out, even where that makes the document too long.
    Essential,
    High,
    Low,
}

pub struct Row {
    pub worth: Worth,
    pub text: String,
    /// Further lines, which get room only after every row has had its turn.
    pub detail: String,
}

impl Worth {
    pub fn row(self, text: String) -> Row {
        Row { worth: self, text, detail: String::new() }
    }
}

enum Part {
    Paragraph(String),
    List { heading: &'static str, rows: Vec<Row> },
}

/// The room that is kept in each list for its heading's marks and the note on what is left out.
const NOTE_CHARACTERS: usize = 120;
/// A row's `- ` and its line end.
const MARK_CHARACTERS: usize = 3;

#[derive(Default)]
pub struct Outline(Vec<Part>);

pub fn length(text: &str) -> usize {
    text.chars().count()
}

impl Outline {
    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.0.push(Part::Paragraph(text.into()));
    }

    /// Rows that are never left out.
    pub fn list(&mut self, heading: &'static str, rows: impl IntoIterator<Item = String>) {
        self.ranked_list(heading, rows.into_iter().map(|text| Worth::Essential.row(text)));
    }

    /// Among rows of equal worth, the later ones get room first.
    pub fn ranked_list(&mut self, heading: &'static str, rows: impl IntoIterator<Item = Row>) {
        let rows: Vec<_> = rows.into_iter().collect();
        self.0.extend((!rows.is_empty()).then_some(Part::List { heading, rows }));
    }

    /// The document in at most so many characters. `elsewhere` is the file that has what is left out.
    pub fn fit(&self, characters: usize, elsewhere: &str) -> String {
        let mut room = characters;
        let mut rows = Vec::new();
        for part in &self.0 {
            room = room.saturating_sub(match part {
                Part::Paragraph(text) => length(text) + MARK_CHARACTERS,
                Part::List { heading, rows: own } => {
                    rows.extend(own);
                    heading.len() + NOTE_CHARACTERS + length(elsewhere)
                }
            });
        }
        let mut granted = grant(&rows, room).into_iter();
        let mut page = Document::default();
        for part in &self.0 {
            match part {
                Part::Paragraph(text) => page.paragraph(text),
                Part::List { heading, rows } => {
                    page.list(heading, shown(rows.iter().zip(&mut granted), elsewhere))
                }
            }
        }
        page.0
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Granted {
    Nothing,
    Text,
    Whole,
}

fn grant(rows: &[&Row], mut room: usize) -> Vec<Granted> {
    let mut order: Vec<_> = (0..rows.len()).rev().collect();
    order.sort_by_key(|place| rows[*place].worth);
    let mut granted = vec![Granted::Nothing; rows.len()];
    for &place in &order {
        let needed = length(&rows[place].text) + MARK_CHARACTERS;
        if needed <= room || rows[place].worth == Worth::Essential {
            room = room.saturating_sub(needed);
            granted[place] = Granted::Text;
        }
    }
    for &place in &order {
        let needed = length(&rows[place].detail);
        if granted[place] == Granted::Text && needed <= room {
            room -= needed;
            granted[place] = Granted::Whole;
        }
    }
    granted
}

fn shown<'a>(rows: impl Iterator<Item = (&'a Row, Granted)>, elsewhere: &str) -> Vec<String> {
    let (mut shown, mut left_out, mut cut) = (Vec::new(), 0, 0);
    for (row, granted) in rows {
        match granted {
            Granted::Nothing => left_out += 1,
            Granted::Text => {
                cut += 1;
                shown.push(row.text.clone());
            }
            Granted::Whole => shown.push(format!("{}{}", row.text, row.detail)),
        }
    }
    let missing = match (left_out, cut) {
        (0, 0) => return shown,
        (_, 0) => format!("{left_out} more"),
        (0, _) => format!("the details of {cut} of these"),
        _ => format!("{left_out} more, and the details of {cut} of these"),
    };
    shown.push(format!("Left out for length: {missing}. See {elsewhere}"));
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline() -> Outline {
        let mut outline = Outline::default();
        outline.list("Said", ["e".repeat(300)]);
        let row = |worth, letter: &str| Row { worth, text: letter.repeat(100), detail: "!".repeat(50) };
        outline.ranked_list("Found", [row(Worth::High, "h"), row(Worth::Low, "o"), row(Worth::Low, "n")]);
        outline
    }

    #[test]
    fn details_go_first_and_then_the_oldest_row_of_least_worth() {
        assert!(!outline().fit(usize::MAX, "log").contains("Left out"));
        assert!(
            outline().fit(870, "log").ends_with("Left out for length: the details of 3 of these. See log\n")
        );
        let cut = outline().fit(770, "log");
        assert!(cut.contains("hhh") && cut.contains("nnn") && !cut.contains("ooo") && length(&cut) <= 770);
    }

    #[test]
    fn an_essential_row_stays_where_nothing_fits() {
        let cut = outline().fit(0, "log");
        assert!(cut.contains(&"e".repeat(300)) && cut.ends_with("Left out for length: 3 more. See log\n"));
    }
}
