//! Calm text, at most 80 columns wide. Everything passes through `for_terminal` before it gets a colour.

use std::cell::RefCell;

use console::{Style, Term};
use textwrap::{Options, WordSeparator, WordSplitter};

use crate::base::text::for_terminal;

const WIDTH: usize = 80;
/// About what an item's mark and the label of a detail take of a line.
const INDENT: usize = 12;

pub struct Screen {
    term: Term,
    coloured: bool,
    shown: RefCell<String>,
}

impl Screen {
    /// With `--json`, stdout is kept for the one object at the end.
    pub fn new(on_stderr: bool) -> Self {
        let term = if on_stderr { Term::stderr() } else { Term::stdout() };
        let coloured = term.features().colors_supported()
            && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { term, coloured, shown: RefCell::default() }
    }

    pub fn is_terminal(&self) -> bool {
        self.term.is_term()
    }

    /// Whether these texts would be on the screen all at once, with `other_lines` beside them. A pipe has no height.
    pub fn has_room_for<'a>(&self, texts: impl Iterator<Item = &'a String>, other_lines: usize) -> bool {
        let Some((rows, columns)) = self.term.size_checked() else { return true };
        let width = WIDTH.min(columns.into()).saturating_sub(INDENT).max(1);
        texts.map(|text| textwrap::wrap(text, width).len()).sum::<usize>() + other_lines <= rows.into()
    }

    /// A closed output does not stop the discussion: the end of the input does.
    pub fn raw(&self, text: &str) {
        let _ = self.term.write_str(text);
    }

    /// The words that were shown since the last call, whatever their wrapping and colour.
    pub fn take_shown(&self) -> String {
        self.shown.take()
    }

    /// Lines break only at spaces, so that a path can be copied whole.
    fn wrapped(&self, first: &str, further: &str, text: &str, style: Style) {
        let width = self.term.size_checked().map_or(WIDTH, |(_, columns)| WIDTH.min(columns.into()));
        let options = Options::new(width).initial_indent(first).subsequent_indent(further).break_words(false);
        let options =
            options.word_separator(WordSeparator::AsciiSpace).word_splitter(WordSplitter::NoHyphenation);
        self.shown.borrow_mut().push_str(text);
        let style = style.force_styling(self.coloured);
        for line in textwrap::wrap(&for_terminal(text.trim()).replace('\t', " "), options) {
            self.raw(&format!("{}\n", style.apply_to(line)));
        }
    }

    pub fn gap(&self) {
        self.raw("\n");
    }

    pub fn heading(&self, text: &str) {
        self.heading_in(text, Style::new());
    }

    pub fn heading_in(&self, text: &str, colour: Style) {
        self.gap();
        self.wrapped("", "", text, colour.bold());
    }

    pub fn say(&self, text: &str) {
        self.wrapped("", "", text, Style::new());
    }

    /// Somebody else's words, set off from ours.
    pub fn quote(&self, text: &str) {
        for line in text.trim().lines() {
            let indent = if line.starts_with([' ', '\t']) { ("    ", "      ") } else { ("  ", "  ") };
            self.wrapped(indent.0, indent.1, line, Style::new());
        }
    }

    /// One line of a list that is laid out already. Where it is wrapped, it keeps its indent.
    pub fn quote_indented(&self, line: &str) {
        let indent = " ".repeat(2 + line.len() - line.trim_start_matches(' ').len());
        self.wrapped(&indent, &format!("{indent}   "), line, Style::new());
    }

    pub fn faint(&self, text: &str) {
        self.wrapped("", "", text, Style::new().dim());
    }

    pub fn trouble(&self, text: &str) {
        self.wrapped("! ", "  ", text, Style::new().yellow());
    }

    /// Trouble that is no part of the prompt which it stands beside.
    pub fn aside(&self, text: &str) {
        let shown = self.shown.take();
        self.trouble(text);
        self.shown.replace(shown);
    }

    pub fn item(&self, mark: &str, text: &str) {
        let first = format!("  {} ", for_terminal(mark));
        self.wrapped(&first, &" ".repeat(console::measure_text_width(&first)), text, Style::new());
    }

    /// An item that is cut to one line. That may use the whole width of a terminal, since nobody has to read on.
    pub fn line(&self, mark: &str, text: &str) {
        let width = self.term.size_checked().map_or(WIDTH, |(_, columns)| columns.into());
        let words: Vec<_> = text.split_whitespace().collect();
        let line = for_terminal(&format!("  {mark} {}", words.join(" ")));
        self.shown.borrow_mut().push_str(text);
        self.raw(&format!("{}\n", console::truncate_str(&line, width, "…")));
    }

    /// A line that belongs to the item above it.
    pub fn detail(&self, text: &str, style: Style) {
        self.wrapped("      ", "        ", text, style);
    }

    /// On one line, however long, so that it can be pasted.
    pub fn command(&self, command: &str) {
        self.raw(&format!("  {}\n", for_terminal(command)));
    }
}
