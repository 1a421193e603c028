//! `--help` and `completions`.

use crate::support::{Ran, Shop, assert_has};

/// Every command below `words`, as the help lists them, with its own help.
fn helps(shop: &Shop, words: &str) -> Vec<(String, String)> {
    let help = shop.run(&format!("{words} --help")).exits(0).stdout;
    let lists = help.split("\n\n").filter(|section| {
        !["Usage", "Arguments", "Options", "Everywhere", "Example", "Start with", " "]
            .iter()
            .any(|title| section.starts_with(title))
    });
    let rows = lists.flat_map(str::lines).filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = rows.filter(|name| name.starts_with(char::is_lowercase) && *name != "help");
    let below: Vec<_> = names.flat_map(|name| helps(shop, format!("{words} {name}").trim())).collect();
    [(words.into(), help)].into_iter().chain(below).collect()
}

/// Each example's arguments, without its comment or redirection.
fn examples(help: &str) -> Vec<Vec<String>> {
    let joined = help.replace("\\\n", " ");
    let lines = joined.lines().filter_map(|line| line.strip_prefix("  okstra "));
    let words = lines.map(|line| shlex::split(line).unwrap_or_else(|| panic!("not a command: {line}")));
    words
        .map(|words| words.into_iter().take_while(|word| !["<", ">", "|"].contains(&word.as_str())).collect())
        .collect()
}

#[test]
fn every_command_has_an_example_that_parses() {
    let shop = Shop::new();
    let helps = helps(&shop, "");
    for expected in ["discuss", "discussion confirm-completion", "wizard step", "memory add"] {
        assert!(helps.iter().any(|(words, _)| words == expected), "{expected} is not listed");
    }
    for (words, help) in &helps {
        let examples = examples(help);
        assert!(examples.iter().any(|it| it.join(" ").starts_with(words)), "{words} has no example:\n{help}");
        for example in examples {
            let ran = Ran::from(shop.command("").args(&example).output().unwrap());
            assert!((0..=3).contains(&ran.status) && ran.status != 2, "{example:?}: {}", ran.stderr);
        }
    }
}

#[test]
fn a_newcomer_sees_discuss_first() {
    let shop = Shop::new();
    let help = shop.run("--help").exits(0).stdout;

    assert!(help.lines().find(|line| line.starts_with("  ")).unwrap().starts_with("  discuss "), "{help}");
    assert_has(&help, &["Start here:", "From a coding agent:", "--project-root"]);
    assert_has(&shop.run("").exits(2).stderr, &["Start here:"]);
}

#[test]
fn bash_completes_verbs_and_flags() {
    let shop = Shop::new();
    shop.write("okstra.bash", shop.run("completions bash").exits(0).stdout);
    let complete = |before: &str, word: &str| {
        let script = format!(
            "source ./okstra.bash; COMP_WORDS=({before} {word}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n\
             _okstra okstra {word} \"${{COMP_WORDS[COMP_CWORD-1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        let mut bash = shop.program(which::which("bash").unwrap());
        Ran::from(bash.args(["-c", &script]).output().unwrap()).exits(0).stdout
    };

    assert_eq!(complete("okstra", "wiz"), "wizard\n");
    assert_eq!(complete("okstra discussion", "confirm-c"), "confirm-completion\n");
    assert_eq!(complete("okstra discussion confirm-completion", "--dir"), "--direction\n");
}

#[test]
fn zsh_and_fish_get_their_own_scripts() {
    let shop = Shop::new();

    assert_has(&shop.run("completions zsh").exits(0).stdout, &["#compdef okstra", "--draft-version"]);
    assert_has(
        shop.ok("completions fish")["script"].as_str().unwrap(),
        &["complete -c okstra", "-l draft-version"],
    );
    assert_has(&shop.run("completions csh").exits(2).stderr, &["bash, zsh, fish"]);
}

#[test]
fn a_verb_without_its_command_is_pointed_to_it() {
    assert_has(&Shop::new().run("check").exits(2).stderr, &["'okstra discussion check'"]);
}
