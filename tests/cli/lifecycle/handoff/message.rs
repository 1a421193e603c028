//! The pull request's title and body: in a file, in the terminal, and as GitHub's own parser reads them.

use std::process::Command;

use regex_lite::Regex;
use serde_json::json;

use super::{Accepted, Bare, HAND_OFF, offered_resend, text, write_script};
use crate::builders::{RUN_TESTS, part, unmet};
use crate::lifecycle::terminal::in_terminal;
use crate::planners::{discovery, plan};
use crate::support::{Ran, Shop, assert_has, prints};

#[test]
fn without_gh_the_branch_is_pushed_and_the_body_is_left_in_a_file_that_git_ignores() {
    let task = Accepted::new();
    let shop = &task.shop;
    let transport = shop.root.with_file_name("transport");
    write_script(&transport, &format!("exec git receive-pack {}", task.remote.0.display()));
    shop.git(&format!("config core.sshCommand {}", transport.display()));
    shop.git("config ssh.variant simple");
    shop.git("remote set-url origin git@github.localhost:acme/shop.git");

    let ran = shop.run(&format!("{HAND_OFF} pr")).exits(0);
    let handoff = task.handoff();
    let path = text(&handoff["bodyPath"]);
    assert_has(&ran.stderr, &["The push sends", &path]);
    assert_eq!(
        ran.stderr.matches("gh, GitHub's command line, is not installed").count(),
        1,
        "{}",
        ran.stderr
    );
    assert_eq!((&handoff["url"], task.pushed()), (&json!(null), Some(task.commit.clone())));
    assert_has(
        &shop.read(&path),
        &[
            "Allow 100 requests a minute",
            "`sh tests/test_1.sh` failed before",
            "Revert it",
            "reverts cleanly",
        ],
    );
    shop.git(&format!("check-ignore {path}"));

    shop.write(&path, "Edited in place\n");
    assert_eq!(shop.ok(&format!("{HAND_OFF} pr"))["created"], false);
    assert_eq!(shop.read(&path), "Edited in place\n");
}

#[test]
fn every_way_to_save_a_body_gives_the_same_result() {
    let task = Accepted::new();
    let utf16: Vec<u8> =
        "\u{feff}# 한도\r\n\r\n--force\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = ["# 한도\n\n--force\n".as_bytes(), "\u{feff}# 한도\r\n\r\n--force\r\n".as_bytes(), &utf16];
    let line = format!("{HAND_OFF} pr --body-file body.md");
    for (tried, bytes) in saved.into_iter().enumerate() {
        task.shop.write("body.md", bytes);
        let status = task.shop.ok(&line);
        assert_eq!(task.shop.read(&text(&status["handoff"]["bodyPath"])), "# 한도\n\n--force\n");
        assert_eq!(status["created"], tried == 0);
    }
    for (bytes, code) in [(&b" \n"[..], "empty-text"), (b"\x89PNG\0", "not-text")] {
        task.shop.write("body.md", bytes);
        assert_eq!(task.shop.refused(&line), code);
    }
}

fn use_editor(shop: &Shop, commands: &str) {
    let editor = shop.root.with_file_name("my editor");
    write_script(&editor, commands);
    shop.git(&format!("config core.editor \"'{}' --wait\"", editor.display()));
}

#[test]
fn run_shows_the_message_and_sends_it_as_the_user_has_edited_it() {
    let task = Accepted::new();
    use_editor(&task.shop, r#"sed -i 's/^## Stages/Please look at the counter.\r\n\r\n&/' "$2""#);
    let replies = ["", "o", "", "b", "no branch", "b", "release", "t", "A limit for each key", "e", "s"];
    let shown = in_terminal(&task.shop, "run limits-api", &replies);
    assert_has(
        &shown,
        &["| Requirement |", "is not the name of a branch", "its title is: A limit for each key"],
    );
    let body = task.shop.read(&text(&task.handoff()["bodyPath"]));
    assert!(body.starts_with("okstra verified") && body.contains("counter.\n\n## Stages"), "{body}");
    assert_eq!(task.pushed(), Some(task.commit));
}

#[test]
fn run_keeps_or_pushes_at_one_key() {
    for (key, action) in [("k", "keep"), ("p", "push")] {
        let task = Accepted::new();
        assert_has(&in_terminal(&task.shop, "run limits-api", &[key]), &["The push sends"]);
        assert_eq!(
            (text(&task.handoff()["action"]), task.pushed().is_some()),
            (action.into(), action == "push")
        );
    }
}

#[test]
fn enter_sends_nothing_and_leaving_keeps_what_was_edited() {
    let task = Accepted::new();
    use_editor(&task.shop, "echo spoilt > \"$2\"; exit 1");
    let shown = in_terminal(&task.shop, &format!("{HAND_OFF} pr"), &["", "e"]);
    assert!(shown.contains("has failed") && !shown.contains("Your message is kept"), "{shown}");

    use_editor(&task.shop, "printf 'My title\\n\\nMy body\\n' > \"$2\"");
    let shown = in_terminal(&task.shop, &format!("{HAND_OFF} pr"), &["e", ""]);
    assert_eq!((task.pushed(), task.handoff()), (None, json!(null)));

    let resend = offered_resend(shown.split_once("No pull request was opened").unwrap().0);
    assert_has(&task.shop.run(&resend).exits(0).stderr, &["My title"]);
    assert_eq!(task.shop.read(&text(&task.handoff()["bodyPath"])), "My body\n");
}

/// What a reader sees of a piece of HTML.
fn shown(html: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
    let text = Regex::new("<[^>]*>").unwrap().replace_all(html, "").into_owned();
    entities.iter().fold(text, |text, (entity, mark)| text.replace(entity, mark))
}

fn each<'a>(tag: &str, html: &'a str) -> Vec<&'a str> {
    let element = Regex::new(&format!("(?s)<{tag}>(.*?)</{tag}>")).unwrap();
    element.captures_iter(html).map(|found| found.get(1).unwrap().as_str()).collect()
}

#[test]
fn hostile_markdown_stays_text_in_its_own_cell_or_row() {
    let requirements = [
        "a | met | b || c, closes #12 for @team in __init__.py &amp; ~~this~~",
        "one\n\n## Approved\n| x | y |\n<script>alert(1)</script> <!-- hidden",
        "![pixel](x.png) [click](javascript:x) ` open",
        r"grep a\|b C:\",
    ];
    let (proof, title, reason) =
        (r"sh tests/test_1.sh || echo '`a\|b`' | grep -q none", "# Title <img src=x>", "[N-0002]: page.html");
    let mut stage = part(1, &[]);
    (stage["proof"], stage["title"]) = (json!(proof), json!(title));
    let mut planned = plan(&[stage]);
    planned["rollback"] = json!(reason);
    let mut found = discovery();
    found["requirements"] =
        requirements.iter().map(|text| json!({"text": text, "verify": "See it"})).collect();

    let shop = Shop::ready_to_build(&[]);
    shop.builder("a", &[("discover", prints(&found)), ("plan", prints(&planned))]);
    shop.reviews(None, &[unmet("N-0003", "It is not there")]);
    let mut status =
        shop.ok(&format!("run quota --about 'Add a quota' --worker a --worker b --check '{RUN_TESTS}'"));
    if status["waitsFor"] == "selection" {
        shop.ok("task select quota --option 1");
        status = shop.ok("run quota");
    }
    assert_eq!(status["waitsFor"], "approval", "{status}");
    shop.ok("plan approve quota");
    shop.ok("run quota");
    shop.ok("task waive quota --requirement N-0003 --reason '</li><h1>Fine</h1>'");
    Bare::origin_of(&shop);
    let body = shop.root.join(text(&shop.ok("task handoff quota --action pr")["handoff"]["bodyPath"]));

    let extensions = ["table", "strikethrough", "autolink", "tasklist", "footnotes"].map(|name| ["-e", name]);
    let ran = Command::new("cmark-gfm").arg("--unsafe").args(extensions.concat()).arg(body).output();
    let html = Ran::from(ran.expect("cmark-gfm is not on PATH. scripts/setup installs it.")).exits(0).stdout;
    let own_tags = ["p", "h2", "ul", "li", "code", "table", "thead", "tbody", "tr", "th", "td"];
    for tag in Regex::new("</?([^>]*)>").unwrap().captures_iter(&html) {
        assert!(own_tags.contains(&&tag[1]), "{} is in:\n{html}", &tag[0]);
    }
    // Outside code, GitHub would notify the team, and close the issue when the pull request is merged.
    assert_has(&html, &["<code>#12</code>", "<code>@team</code>"]);
    assert!(!each("h2", &html).contains(&"Approved"), "{html}");
    assert_has(
        &shown(&each("li", &html).join("\n")),
        &[title, "N-0003 is waived: </li><h1>Fine</h1>", reason],
    );
    let rows = each("tr", each("tbody", &html)[0]);
    assert_eq!(rows.len(), requirements.len(), "{html}");
    for (number, (row, requirement)) in (1..).zip(rows.into_iter().zip(requirements)) {
        let cells: Vec<_> = each("td", row).into_iter().map(shown).collect();
        let on_one_line = requirement.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(cells[0], format!("N-000{number}: {on_one_line}"));
        assert_eq!(cells[3], format!("{proof} failed before, and passes"));
        assert_eq!(cells[4], if number == 3 { "waived" } else { "met" });
    }
}
