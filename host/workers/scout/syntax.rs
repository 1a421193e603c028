//! Guesses what one line of code does. The shapes are those that most languages share; nothing is parsed.

use super::words::{identifiers, in_identifier, listed};

pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "# ", "#:", "-- ", "\"\"\"", "<!--"].iter().any(|mark| line.starts_with(mark))
}

pub fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    ["use ", "pub use ", "import ", "from ", "#include", "using ", "package "]
        .iter()
        .any(|mark| line.starts_with(mark))
        || line.contains("require(")
}

/// Finds the line, counted from 0, where Rust's inline test module begins. By custom it runs to the end of the
/// file.
pub fn first_line_of_tests(text: &str) -> Option<usize> {
    let start = memchr::memmem::find_iter(text.as_bytes(), "\n#[cfg(test)]").find(|&start| {
        text[start + 1..].lines().nth(1).is_some_and(|next| next.starts_with("mod ") && next.ends_with('{'))
    })?;
    Some(text[..=start].lines().count())
}

/// The name of the function, type or constant that the line defines.
pub fn defined_name(line: &str) -> Option<&str> {
    let at_top = !line.starts_with([' ', '\t']);
    let mut rest = line.trim();
    let mut is_member = false;
    loop {
        let (word, after) =
            first_word(rest.strip_prefix("#").filter(|rest| rest.starts_with("define ")).unwrap_or(rest));
        let spaced = after.starts_with([' ', '\t']);
        match word {
            "pub" | "export" | "public" | "private" | "protected" | "internal" | "static"
                if !after.starts_with(['.', ':']) =>
            {
                is_member = true;
            }
            "async" | "default" | "abstract" | "final" | "unsafe" | "override" | "open" | "data"
            | "sealed" | "suspend" | "declare" | "typedef" | "inline" | "local"
                if spaced => {}
            "const" if after.starts_with(" fn ") => {}
            "fn" | "def" | "defp" | "func" | "fun" | "function" | "sub" | "proc" | "define"
            | "macro_rules"
                if spaced || after.starts_with(['!', '*']) =>
            {
                let after = without_parentheses(after.trim_start_matches([' ', '\t', '!', '*']));
                let (name, after) = first_word(after.strip_prefix("self.").unwrap_or(after));
                return declared(name, after).or((rest.starts_with('#') && !name.is_empty()).then_some(name));
            }
            "class" | "struct" | "enum" | "trait" | "interface" | "type" | "module" | "defmodule"
            | "object" | "record" | "union" | "protocol" | "message"
                if spaced =>
            {
                let (name, after) = first_word(after.trim_start());
                return declared(name, after).or_else(|| function_name(rest, at_top, is_member));
            }
            "const" | "let" | "var" | "val" if spaced => {
                let (name, after) = first_word(after.trim_start());
                let is_nonlocal = at_top || is_member || is_constant(name) || after.ends_with("=> {");
                let named = declared(name, after).filter(|_| is_nonlocal && !is_import(line));
                return named.or_else(|| function_name(rest, at_top, is_member));
            }
            _ => {
                return assigned_name(rest, at_top || is_member)
                    .or_else(|| function_name(rest, at_top, is_member));
            }
        }
        rest = without_parentheses(after).trim_start();
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|character| !in_identifier(character)).unwrap_or(text.len()))
}

/// Passes over `(crate)` and Go's receivers.
fn without_parentheses(text: &str) -> &str {
    text.strip_prefix('(').and_then(|text| text.split_once(')')).map_or(text, |(_, after)| after.trim_start())
}

/// Returns the name if what follows it looks like a declaration. A keyword and a name alone are not enough, because
/// they also begin English sentences and C's variables.
fn declared<'a>(name: &'a str, after: &str) -> Option<&'a str> {
    let after = after.trim_start();
    let looks_declared = after.is_empty()
        || after.starts_with(['(', '{', '<', ':', '=', '[', '?', '!'])
        || listed("struct interface extends implements func do", first_word(after).0);
    (looks_declared && !name.is_empty()).then_some(name)
}

fn is_constant(name: &str) -> bool {
    name.len() > 2 && name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// Finds the name in `LIMIT = 5`, `int LIMIT = 5` or `Pay.prototype.charge = function`.
fn assigned_name(line: &str, is_nonlocal: bool) -> Option<&str> {
    let (target, value) =
        line.split_once(" = ").filter(|(target, _)| !target.contains(['(', '"']) && !is_comment(target))?;
    let name = identifiers(target.split(':').next()?).last()?;
    let is_function = value.trim_start_matches("async ").starts_with("function");
    (is_function || (is_nonlocal && is_constant(name))).then_some(name)
}

/// Finds the name of a function in the C family, where no keyword announces it.
fn function_name(line: &str, at_top: bool, is_member: bool) -> Option<&str> {
    let (head, tail) = line.split_once('(')?;
    let opens_body =
        line.ends_with('{') && tail.contains(')') && !tail.contains("=>") && !tail.contains("function");
    let is_signature =
        head.chars().all(|character| in_identifier(character) || " \t*&:<>[],?~".contains(character));
    // In BSD style a definition begins its line with the name, just as a call in a script does. Only the definition
    // has typed parameters.
    let has_types =
        tail.starts_with("void)") || first_word(tail).1.starts_with(' ') && !tail.contains(['=', '"', '\'']);
    let continues =
        !line.ends_with([';', '.']) && (is_member || (at_top && has_types && !head.ends_with(' ')));
    let is_control_keyword = |word| {
        listed(
            "if else for foreach while switch match catch return new do try when with go defer synchronized",
            word,
        )
    };
    let name = identifiers(head).last()?;
    (is_signature
        && (opens_body || continues)
        && !is_comment(head)
        && !identifiers(head).any(is_control_keyword))
    .then_some(name)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Mention,
    Call,
}

/// How a line of code uses a name, other than by defining or importing it.
pub fn usage(line: &str, name: &str) -> Option<Usage> {
    let uses = line.match_indices(name).filter_map(|(start, _)| {
        let (before, after) = (&line[..start], &line[start + name.len()..]);
        let whole = !before.ends_with(in_identifier) && !after.starts_with(in_identifier);
        whole.then_some(if after.starts_with('(') { Usage::Call } else { Usage::Mention })
    });
    let usage = uses.max()?;
    let is_prototype =
        !line.starts_with([' ', '\t']) && defined_name(line.trim_end().trim_end_matches(';')) == Some(name);
    (!is_comment(line) && !is_import(line) && !is_prototype && defined_name(line) != Some(name))
        .then_some(usage)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_seen_across_languages() {
        for line in [
            "pub(crate) async fn charge<T>(amount: T) {",
            "    pub const fn charge() -> u8 {",
            "    def charge(self, amount):",
            "  def self.charge",
            "func (c *Card) charge(amount int) error {",
            "type charge struct {",
            "export default function charge (amount) {",
            "export const charge = (amount) => amount;",
            "Card.prototype.charge = function (amount) {",
            "  async charge(amount) {",
            "    public static List<Receipt> charge(int amount) throws IOException {",
            "static struct receipt *charge(int amount) {",
            "charge(struct card *card, int amount)",
            "#define charge 5",
            "class charge(Base):",
        ] {
            assert_eq!(defined_name(line), Some("charge"), "{line}");
        }
        for line in ["LIMIT = 5", "pub static LIMIT: u8 = 5;", "    private static final int LIMIT = 5;"] {
            assert_eq!(defined_name(line), Some("LIMIT"), "{line}");
        }
    }

    #[test]
    fn calls_locals_and_prose_define_nothing() {
        for line in [
            "    charge(amount);",
            "charge(amount)",
            "    if (charge(amount)) {",
            "    } else if charge(amount) {",
            "    let charge = 5;",
            "\tstruct charge *next;",
            "int charge(int amount);",
            "const charge = require('./charge')",
            "describe('charge', () => {",
            "    function that will charge the card",
            "// fn charge() {",
            "pub",
            "",
        ] {
            assert_eq!(defined_name(line), None, "{line}");
        }
    }

    #[test]
    fn only_an_inline_module_begins_the_tests() {
        assert_eq!(first_line_of_tests("fn a() {}\r\n\r\n#[cfg(test)]\r\nmod tests {\r\n}"), Some(2));
        assert_eq!(first_line_of_tests("mod a;\n#[cfg(test)]\nmod tests;\nfn a() {}"), None);
    }

    #[test]
    fn a_use_is_a_whole_name_in_code() {
        assert_eq!(usage("    card.charge(5);", "charge"), Some(Usage::Call));
        assert_eq!(usage("    retry(charge)", "charge"), Some(Usage::Mention));
        for line in
            ["recharge(5)", "// charge(5)", "import charge", "def charge():", "int charge(int amount);"]
        {
            assert_eq!(usage(line, "charge"), None, "{line}");
        }
    }
}
