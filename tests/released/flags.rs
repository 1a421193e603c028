//! No released command, argument, flag or listed value has vanished.

use std::collections::BTreeSet;

use regex_lite::Regex;

use crate::answers::assert_none;
use crate::release::Release;
use crate::support::Shop;

fn captured<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.get(1).unwrap().as_str()).collect()
}

/// The part of the help on each argument and flag, from its name up to the next one.
fn entries(help: &str) -> Vec<&str> {
    let first_line = Regex::new(r"(?m)^(  [\[<][A-Z]|  -\w, --|      --)").unwrap();
    let bounds: Vec<_> = first_line.find_iter(help).map(|found| found.start()).chain([help.len()]).collect();
    bounds.windows(2).map(|pair| help[pair[0]..pair[1]].trim()).collect()
}

/// The words of a note such as `[aliases: --a, --b]`.
fn noted<'a>(title: &str, entry: &'a str) -> Vec<&'a str> {
    let lists = captured(&format!(r"\[{title}:([^\]]*)"), entry);
    lists.into_iter().flat_map(|list| list.split(',')).map(str::trim).collect()
}

/// What this command and those below it offer, in the form of `flags.txt`.
fn offered(shop: &Shop, command: &str) -> BTreeSet<String> {
    let printed = shop.run(&format!("{} --help", command.trim_start_matches("okstra"))).exits(0).stdout;
    let help = Regex::new(r"(?m)^(Example|Start with)").unwrap().split(&printed).next().unwrap();
    let mut lines = BTreeSet::from([command.to_string()]);
    let mut arguments = 0;
    for entry in entries(help) {
        let heading = captured(r"^(\S+(?: \S+)*)", entry)[0];
        let flags = captured(r"(?:^| )(--?[\w-]+)", heading);
        let value = if heading.contains(" <") { " VALUE" } else { "" };
        let spellings = flags.iter().copied().chain(noted("alias(?:es)?", entry));
        lines.extend(spellings.map(|flag| format!("{command} {flag}{value}")));
        let name = match flags.last() {
            Some(long) => long.to_string(),
            None => {
                arguments += 1;
                lines.insert(format!("{command} ARGUMENT-{arguments}"));
                format!("ARGUMENT-{arguments}")
            }
        };
        let choices = [noted(r"possible\s+values", entry), captured(r"(?m)^ +- ([a-z-]+)(?::|$)", entry)];
        lines.extend(choices.concat().iter().map(|choice| format!("{command} {name}={choice}")));
    }
    for below in captured(r"(?m)^  ([a-z][\w-]*)", help).into_iter().filter(|name| *name != "help") {
        lines.extend(offered(shop, &format!("{command} {below}")));
    }
    lines
}

#[test]
fn the_help_lists_everything_that_a_release_listed() {
    let current = offered(&Shop::new(), "okstra");
    for release in Release::all() {
        let released = release.read("flags.txt");
        assert!(released.contains("okstra manager task add --child VALUE\n"), "the list is not whole");
        let gone = released.lines().filter(|line| !current.contains(*line));
        assert_none(&gone.map(|line| format!("`{line}` is gone")).collect::<Vec<_>>());
    }
}

#[test]
fn the_alias_that_the_help_hides_is_still_taken() {
    let shop = Shop::new();

    shop.run("worker link-result --result reply.json --help").exits(0);
    shop.run("worker link-result --unheard-of reply.json --help").exits(2);
}
