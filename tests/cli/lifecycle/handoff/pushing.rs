//! What leaves the machine, and what a refusal keeps.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Stdio;

use serde_json::json;

use super::{Accepted, Bare, HAND_OFF, offered_resend, refusal, text, write_script};
use crate::builders::{honest_work_and, part};
use crate::support::{Ran, Shop, assert_has};

#[track_caller]
fn refused_push(shop: &Shop) -> (String, String) {
    refusal(&shop.run(&format!("{HAND_OFF} push --json")).exits(1).json())
}

#[test]
fn keeping_sends_nothing_and_ends_the_task() {
    let task = Accepted::new();
    let status = task.shop.ok(&format!("{HAND_OFF} keep"));
    assert_eq!(
        (&status["handoff"]["action"], &status["handoff"]["commit"]),
        (&json!("keep"), &json!(task.commit))
    );
    assert_eq!(status["workflow"]["nextRecommendedPhase"]["status"], "terminal");
    assert_eq!(task.remote.refs(&task.shop), ["refs/heads/main"]);

    assert_eq!(task.shop.ok(&format!("{HAND_OFF} push"))["handoff"]["action"], "push");
    assert_eq!(task.pushed(), Some(task.commit));
}

#[test]
fn a_push_sends_the_verified_commit_and_nothing_else_whatever_git_is_set_to() {
    let task = Accepted::new();
    let shop = &task.shop;
    shop.git("tag -a private -m private");
    shop.git("branch private-branch");
    shop.git("commit -q --allow-empty -m later");
    for setting in
        ["push.followTags true", "push.default matching", "remote.origin.push +refs/heads/*:refs/heads/*"]
    {
        shop.git(&format!("config {setting}"));
    }
    let main_before = task.remote.head_of(shop, "main");
    let checkout = || {
        ["status --porcelain -- . :!.okstra", "rev-parse HEAD", "config --local -l"].map(|it| shop.git(it))
    };
    let checkout_before = checkout();

    let status = shop.ok(&format!("{HAND_OFF} push"));
    assert_eq!((&status["created"], &status["waitsFor"]), (&json!(true), &json!(null)));
    assert_eq!(task.pushed().as_ref(), Some(&task.commit));
    assert_eq!(task.remote.refs(shop), [format!("refs/heads/{}", task.branch), "refs/heads/main".into()]);
    assert_eq!((task.remote.head_of(shop, "main"), checkout()), (main_before, checkout_before));
    assert_eq!(shop.ok(&format!("{HAND_OFF} push"))["created"], false);
}

#[test]
fn only_accepted_work_is_sent() {
    let shop = Shop::approved(&[part(1, &[])]);
    let remote = Bare::origin_of(&shop);
    for action in ["keep", "push", "pr"] {
        assert_eq!(shop.refused(&format!("{HAND_OFF} {action}")), "not-accepted");
    }
    assert_eq!(remote.refs(&shop), ["refs/heads/main"]);
}

#[test]
fn a_moved_branch_is_sent_only_once_it_is_verified_again() {
    let task = Accepted::new();
    let (shop, worktree) = (&task.shop, task.shop.worktree());
    shop.git(&format!("-C {} commit -q --allow-empty -m mine", worktree.display()));
    assert_eq!((refused_push(shop).0, task.pushed()), ("branch-moved".into(), None));

    let moved = text(&shop.ok("run limits-api")["head"]);
    assert_ne!(moved, task.commit);
    assert_eq!(shop.refused(&format!("{HAND_OFF} push --commit {}", task.commit)), "branch-moved");
    shop.ok(&format!("{HAND_OFF} push --commit {moved}"));
    assert_eq!(task.pushed(), Some(moved));
}

#[test]
fn a_commit_that_a_hook_adds_during_the_push_is_not_sent() {
    let task = Accepted::new();
    write_script(&task.shop.root.join(".git/hooks/pre-push"), "git commit -q --allow-empty -m unverified");
    task.shop.ok(&format!("{HAND_OFF} push"));
    assert_ne!(task.shop.git(&format!("rev-parse {}", task.branch)).trim(), task.commit);
    assert_eq!(task.pushed(), Some(task.commit));
}

#[test]
fn no_spelling_of_the_base_or_of_an_option_gets_through() {
    let task = Accepted::new();
    let (shop, branch) = (&task.shop, &task.branch);
    shop.git(&format!("update-ref refs/remotes/origin/{branch} main"));
    for base in [branch.clone(), format!("refs/heads/{branch}"), format!("origin/{branch}")] {
        assert_eq!(shop.refused(&format!("{HAND_OFF} pr --base {base}")), "base-branch", "{base}");
    }
    for flags in
        ["pr --base=--force", "pr --base 'two words'", "pr --base main~1", "pr --base ''", "push --title T"]
    {
        shop.run(&format!("{HAND_OFF} {flags}")).exits(2);
    }
    assert_eq!(task.pushed(), None);
}

#[test]
fn a_branch_with_somebody_elses_commit_is_not_forced_and_the_hint_takes_it_in() {
    let task = Accepted::new();
    let shop = &task.shop;
    let theirs = shop.git("commit-tree -p main -m theirs main^{tree}").trim().to_string();
    shop.git(&format!("push -q origin {theirs}:refs/heads/{}", task.branch));

    let (code, told) = refused_push(shop);
    assert_eq!(
        (code.as_str(), task.pushed(), task.handoff()),
        ("push-refused", Some(theirs.clone()), json!(null))
    );
    assert_has(&told, &["never forces", &format!("still on {}", task.branch)]);

    let pull = told.split_once("verify again: git ").unwrap().1.split_once(" && ").unwrap().0;
    shop.git(pull);
    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
    shop.ok(&offered_resend(&told));
    for commit in [&theirs, &task.commit] {
        task.remote.git(shop, &format!("merge-base --is-ancestor {commit} {}", task.branch));
    }
}

#[test]
fn a_refusal_by_the_remote_says_why_and_the_offered_command_sends_the_same_message() {
    let task = Accepted::new();
    let (shop, hook) = (&task.shop, task.remote.0.join("hooks/pre-receive"));
    write_script(&hook, "echo 'Pushes are frozen until Monday'; exit 1");
    let line = format!("{HAND_OFF} pr --title \"-It's mine\" --body-file - --json");
    let (code, told) = refusal(&shop.run_with(&line, "Typed only once\n").exits(1).json());
    assert_eq!((code.as_str(), task.pushed()), ("push-refused", None));
    assert_has(&told, &["Pushes are frozen until Monday"]);
    assert_eq!(shop.ok("task status limits-api")["waitsFor"], "handoff");

    write_script(&hook, "echo 'Open a merge request on the website'");
    let ran = shop.run(&offered_resend(&told)).exits(0);
    assert_has(
        &ran.stderr,
        &["no pull request is opened", "-It's mine", "Open a merge request on the website"],
    );
    assert_eq!(shop.read(&text(&task.handoff()["bodyPath"])), "Typed only once\n");
    assert_eq!(task.pushed(), Some(task.commit));
}

#[test]
fn the_pre_push_hook_is_that_of_the_base_and_sees_the_verified_files() {
    let mut stage = part(1, &[]);
    stage["files"].as_array_mut().unwrap().push(json!(".githooks/pre-push"));
    let shop = Shop::ready_to_build(&[stage]);
    let (seen, go) = (shop.root.with_file_name("seen"), shop.root.with_file_name("go"));
    let hook = format!(
        "cat - src/part_1.py > {}\n[ -e {} ] || {{ echo 'The hook says no'; exit 1; }}",
        seen.display(),
        go.display()
    );
    write_script(&shop.root.join(".githooks/pre-push"), &hook);
    shop.git("config core.hooksPath .githooks");
    shop.commit_the_source();
    shop.plan_and_approve("");
    shop.executes(1, &[&honest_work_and("printf '#!/bin/sh\\nexit 0\\n' > .githooks/pre-push")]);
    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
    let task = Accepted::of(shop);

    let (code, told) = refused_push(&task.shop);
    assert_eq!((code.as_str(), task.pushed()), ("push-refused", None));
    assert_has(&told, &["The hook says no"]);
    assert_has(&fs::read_to_string(seen).unwrap(), &[&task.commit, &task.branch, "PART = 'built'"]);

    fs::write(go, "").unwrap();
    task.shop.ok(&format!("{HAND_OFF} push"));
    assert_eq!(task.pushed(), Some(task.commit));
}

#[test]
fn a_cleaned_task_is_still_pushed_and_its_hook_still_runs() {
    let task = Accepted::new();
    let (shop, seen) = (&task.shop, task.shop.root.with_file_name("seen"));
    write_script(&shop.root.join(".git/hooks/pre-push"), &format!("cat > {}", seen.display()));
    shop.ok("task clean limits-api");
    assert_has(&shop.run(&format!("{HAND_OFF} push")).exits(0).stderr, &["it sees other files"]);
    assert_has(&fs::read_to_string(seen).unwrap(), &[&task.commit]);
    assert_eq!(task.pushed(), Some(task.commit));
}

#[test]
fn a_push_that_hangs_ends_at_its_deadline() {
    let task = Accepted::new();
    write_script(&task.shop.root.join(".git/hooks/pre-push"), "sleep 1000");
    task.shop.configure("[checks]\ntimeout-seconds = 1");
    let (code, told) = refused_push(&task.shop);
    assert_eq!((code.as_str(), task.pushed()), ("push-refused", None));
    assert_has(&told, &["timed out after 1 s", "timeout-seconds"]);
}

/// As under an agent: there is a controlling terminal, and okstra's input is not that terminal.
#[test]
fn git_asks_for_no_password_where_nobody_would_see_the_question() {
    let (task, server) = (Accepted::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    task.shop.git(&format!("remote set-url origin http://{}/acme/shop.git", server.local_addr().unwrap()));
    std::thread::spawn(move || {
        for mut connection in server.incoming().flatten() {
            BufReader::new(&connection).lines().map_while(Result::ok).find(String::is_empty);
            let answer = "HTTP/1.1 401 \r\nwww-authenticate: Basic realm=\"shop\"\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";
            connection.write_all(answer.as_bytes()).unwrap();
        }
    });
    task.shop.configure("[checks]\ntimeout-seconds = 60");
    let command = format!("{} {HAND_OFF} push < /dev/null", env!("CARGO_BIN_EXE_okstra"));
    let mut script = task.shop.program(which::which("script").expect("install util-linux for these tests"));
    let mut child = script
        .args(["-qec", &command, "/dev/null"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let _keyboard = child.stdin.take();
    assert_has(&Ran::from(child.wait_with_output().unwrap()).exits(1).stdout, &["terminal prompts disabled"]);
}

#[test]
fn the_remote_is_the_configured_one_or_origin_or_the_only_one() {
    let task = Accepted::new();
    let (shop, fork) = (&task.shop, Bare::new(&task.shop, "me/shop.git"));
    shop.git("remote remove origin");
    assert_eq!(refused_push(shop).0, "no-remote");

    // A worktree lies elsewhere, from where this path leads nowhere.
    shop.git("remote add fork ../forge/me/shop.git");
    assert_has(&shop.run(&format!("{HAND_OFF} push")).exits(0).stderr, &["of fork", "2 commits of the base"]);
    assert_eq!(fork.head_of(shop, &task.branch).as_ref(), Some(&task.commit));

    shop.git(&format!("remote add team {}", task.remote.0.display()));
    assert_has(&refused_push(shop).1, &["fork, team", "remote.pushDefault"]);
    shop.git("remote rename fork origin");
    shop.ok(&format!("{HAND_OFF} push"));
    assert_eq!(task.pushed(), None);
    shop.git("config remote.pushDefault team");
    shop.ok(&format!("{HAND_OFF} push"));
    assert_eq!(task.pushed(), Some(task.commit));
}
