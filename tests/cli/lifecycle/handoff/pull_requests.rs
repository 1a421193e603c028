//! `task handoff --action pr` with the real gh, which can reach nothing but our own server.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::forge::{Forge, HOST, Mishap, Request, installed_gh, offline, pull_request, url};
use super::{Accepted, Bare, HAND_OFF, offered_resend, refusal, text, write_script};
use crate::builders::part;
use crate::support::{Ran, Shop, assert_has};

/// An accepted task whose `origin` is `acme/shop` on the forge.
struct OnTheForge {
    task: Accepted,
    forge: Forge,
}

impl OnTheForge {
    fn new() -> Self {
        Self::of(Accepted::new())
    }

    /// In place of ssh, a script serves the bare repositories, and knows the alias `work`.
    fn of(task: Accepted) -> Self {
        let (shop, forge) = (&task.shop, Forge::serve());
        let programs = shop.root.with_file_name("bin");
        std::os::unix::fs::symlink(installed_gh(), programs.join("gh")).unwrap();
        let ssh = format!(
            "case \"$*\" in '-G work') echo 'hostname {HOST}'; exit ;; -G*) echo \"hostname $2\"; exit ;; esac\n\
             for last; do :; done\ncd {} && exec sh -c \"git ${{last#git-}}\"",
            shop.root.with_file_name("forge").display()
        );
        write_script(&programs.join("ssh"), &ssh);
        shop.git(&format!("remote set-url origin git@{HOST}:acme/shop.git"));
        forge.state().head = task.commit.clone();
        Self { task, forge }
    }

    fn process_id_file(&self) -> PathBuf {
        self.task.shop.root.with_file_name("okstra.pid")
    }

    /// okstra notes its process id, so that a hook or the server can kill it.
    fn command(&self, line: &str) -> Command {
        let mut command = self.task.shop.program("sh");
        command.args(["-c", "echo $$ > \"$0\"; exec \"$@\""]).arg(self.process_id_file());
        command.arg(env!("CARGO_BIN_EXE_okstra")).args(shlex::split(line).unwrap()).arg("--json");
        command
            .env("GH_HOST", HOST)
            .envs(["GH_TOKEN", "GH_ENTERPRISE_TOKEN"].map(|name| (name, "dummy-token")));
        command.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, &self.forge.proxy)));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    fn open(&self, flags: &str) -> Ran {
        self.run(&format!("{HAND_OFF} pr {flags}"))
    }

    #[track_caller]
    fn opened_url(&self, flags: &str) -> String {
        text(&self.open(flags).exits(0).json()["handoff"]["url"])
    }

    /// What the last pull request was opened with.
    fn input(&self) -> Value {
        self.forge.state().pull_requests.last().unwrap()["input"].clone()
    }

    /// The user adds a commit, which is verified too.
    fn verify_a_later_commit(&self) {
        let shop = &self.task.shop;
        shop.git(&format!("-C {} commit -q --allow-empty -m later", shop.worktree().display()));
        self.forge.state().head = text(&shop.ok("run limits-api")["head"]);
    }
}

#[test]
fn one_pull_request_has_the_evidence_however_often_it_is_sent() {
    offline(|| {
        let it = OnTheForge::new();
        let together: Vec<_> =
            (0..2).map(|_| it.command(&format!("{HAND_OFF} pr")).spawn().unwrap()).collect();
        for child in together {
            assert_eq!(
                Ran::from(child.wait_with_output().unwrap()).exits(0).json()["handoff"]["url"],
                url(1)
            );
        }
        let input = it.input();
        assert_eq!((&input["baseRefName"], &input["headRefName"]), (&json!("main"), &json!(it.task.branch)));
        assert_eq!(input["title"], it.task.shop.ok("task status limits-api")["subject"]);
        assert_has(
            &text(&input["body"]),
            &["| Requirement | Stage | Commit | Proof | Verdict |", &it.task.commit[..10]],
        );
        assert_eq!(it.task.pushed().as_ref(), Some(&it.task.commit));

        // A forge deletes the branch of a merged pull request.
        it.task.remote.git(&it.task.shop, &format!("branch -D {}", it.task.branch));
        assert_eq!(it.open("").exits(0).json()["created"], false);
        assert_eq!((it.forge.attempts_to_open(), it.task.pushed()), (1, None));
    });
}

#[test]
fn a_title_and_a_body_arrive_as_they_were_written_whatever_gh_is_set_to() {
    offline(|| {
        let it = OnTheForge::new();
        let title = "--web $(touch pwned) `id` 한도";
        it.task.shop.write("body.md", "\u{feff}--draft\r\n\r\n$HOME @file\r\n");
        let mut command =
            it.command(&format!("{HAND_OFF} pr --title '{title}' --body-file body.md --base origin/main"));
        command.envs([
            ("GH_FORCE_TTY", "80"),
            ("CLICOLOR_FORCE", "1"),
            ("GH_DEBUG", "api"),
            ("GH_REPO", "other/place"),
        ]);
        assert_eq!(Ran::from(command.output().unwrap()).exits(0).json()["handoff"]["url"], url(1));
        let input = it.input();
        let sent = ["title", "body", "baseRefName", "repositoryId"].map(|key| text(&input[key]));
        assert_eq!(sent, [title, "--draft\n\n$HOME @file\n", "main", "acme"]);
    });
}

#[test]
fn a_task_that_started_from_a_tag_goes_into_the_default_branch() {
    offline(|| {
        let shop = Shop::ready_to_build(&[part(1, &[])]);
        shop.git("tag v1");
        shop.plan_and_approve("--base-ref v1");
        shop.ok("run limits-api");
        let it = OnTheForge::of(Accepted::of(shop));
        it.opened_url("");
        assert_eq!(it.input()["baseRefName"], "trunk");
    });
}

#[test]
fn a_kill_between_any_two_steps_leaves_one_pull_request() {
    offline(|| {
        let it = OnTheForge::new();
        let assert_is_killed = || drop(it.open("").exits(-1));
        let kill = format!("kill -9 $(cat {})", it.process_id_file().display());
        for hook in
            [it.task.shop.root.join(".git/hooks/pre-push"), it.task.remote.0.join("hooks/post-receive")]
        {
            write_script(&hook, &format!("{kill}; exit 1"));
            assert_is_killed();
            fs::remove_file(hook).unwrap();
            assert_eq!(it.task.handoff(), json!(null));
        }
        for fatal in [Request::List, Request::Repository, Request::Search, Request::Create] {
            let file = it.process_id_file();
            it.forge.on_request(move |request, _| {
                (request == fatal).then(|| {
                    let okstra =
                        Pid::from_raw(fs::read_to_string(&file).unwrap().trim().parse().unwrap()).unwrap();
                    kill_process(okstra, Signal::KILL).unwrap();
                    if fatal == Request::Create { Mishap::LosesItsAnswer } else { Mishap::NeverAnswers }
                })
            });
            assert_is_killed();
            assert_eq!(it.task.handoff()["action"], "push", "{fatal:?}");
        }
        // gh itself refuses a second pull request only while the first is open.
        it.forge.state().pull_requests[0]["state"] = json!("MERGED");
        it.forge.on_request(|_, _| None);
        let ran = it.open("").exits(0);
        assert_has(&ran.stderr, &["which is merged"]);
        assert_eq!((text(&ran.json()["handoff"]["url"]), it.forge.attempts_to_open()), (url(1), 1));
    });
}

#[test]
fn a_pull_request_whose_answer_was_lost_is_found() {
    offline(|| {
        let it = OnTheForge::new();
        it.forge.on_request(|request, _| (request == Request::Create).then_some(Mishap::LosesItsAnswer));
        assert_eq!((it.opened_url(""), it.forge.attempts_to_open()), (url(1), 1));
    });
}

#[test]
fn a_pull_request_that_appears_after_the_list_is_not_opened_again() {
    offline(|| {
        let it = OnTheForge::new();
        let late = pull_request(7, "acme", &it.task.branch, &it.task.commit);
        it.forge.on_request(move |request, listed| {
            listed.extend((request == Request::Repository).then(|| late.clone()));
            None
        });
        assert_eq!((it.opened_url(""), it.forge.attempts_to_open()), (url(7), 0));
    });
}

#[test]
fn a_refusal_or_silence_of_the_forge_keeps_the_push_and_the_message() {
    offline(|| {
        let it = OnTheForge::new();
        it.task.shop.write("body.md", "My own words\n");
        it.forge.on_request(|request, _| {
            (request == Request::Create).then_some(Mishap::Refuses("Base ref must be a branch"))
        });
        let (code, told) = refusal(&it.open("--title Mine --body-file body.md").exits(1).json());
        assert_eq!((code.as_str(), text(&it.task.handoff()["action"])), ("pr-failed", "push".into()));
        assert_has(&told, &["The branch is pushed", "Base ref must be a branch"]);

        it.task.shop.write("body.md", "Something else\n");
        it.forge.on_request(|_, _| None);
        assert_eq!(it.run(&offered_resend(&told)).exits(0).json()["handoff"]["url"], url(1));
        assert_eq!(
            (text(&it.input()["title"]), text(&it.input()["body"])),
            ("Mine".into(), "My own words\n".into())
        );

        it.verify_a_later_commit();
        it.task.shop.configure("[checks]\ntimeout-seconds = 5");
        it.forge.on_request(|_, _| Some(Mishap::NeverAnswers));
        assert_has(&refusal(&it.open("").exits(1).json()).1, &["timed out after 5 s"]);
    });
}

#[test]
fn later_work_follows_an_open_pull_request_and_gets_its_own_after_a_merge() {
    offline(|| {
        let it = OnTheForge::new();
        let strangers = pull_request(1, "stranger", &it.task.branch, &it.task.commit);
        it.forge.state().pull_requests.push(strangers);
        assert_eq!(it.opened_url(""), url(2));

        it.verify_a_later_commit();
        let ran = it.open("--base release").exits(0);
        assert_has(&ran.stderr, &["keeps its body", "gh pr edit", "goes into main, and not release"]);
        assert_eq!(ran.json()["handoff"]["url"], url(2));

        it.forge.state().pull_requests[1]["state"] = json!("MERGED");
        it.verify_a_later_commit();
        assert_eq!((it.opened_url(""), it.forge.attempts_to_open()), (url(3), 2));
    });
}

#[test]
fn a_forks_branch_goes_into_the_repository_that_the_user_has_chosen_for_gh() {
    offline(|| {
        let it = OnTheForge::new();
        let (shop, fork) = (&it.task.shop, Bare::new(&it.task.shop, "me/shop.git"));
        shop.git("remote rename origin upstream");
        shop.git("remote add origin git@work:me/shop.git");
        it.opened_url("");
        assert_eq!(it.input()["repositoryId"], "me");

        it.forge.state().pull_requests.clear();
        shop.git("config remote.upstream.gh-resolved base");
        it.verify_a_later_commit();
        it.opened_url("");
        let sent = ["repositoryId", "headRefName"].map(|key| text(&it.input()[key]));
        assert_eq!(sent, ["acme".into(), format!("me:{}", it.task.branch)]);
        assert_eq!(
            (fork.head_of(shop, &it.task.branch), it.task.pushed()),
            (Some(it.forge.state().head.clone()), None)
        );
    });
}

#[test]
fn gh_is_not_pointed_at_another_forge_and_opens_the_pull_request_once_it_can() {
    offline(|| {
        let it = OnTheForge::new();
        let shop = &it.task.shop;
        shop.git("remote set-url origin git@other.localhost:acme/shop.git");
        let ran = it.open("").exits(0);
        assert_has(
            &ran.stderr,
            &["other.localhost/acme/shop) is neither on GitHub", &text(&ran.json()["handoff"]["bodyPath"])],
        );
        assert_eq!((it.task.pushed().as_ref(), it.forge.state().requests.len()), (Some(&it.task.commit), 0));

        // Now the host is known by a stored login, and not by a variable.
        shop.git(&format!("remote set-url origin git@{HOST}:acme/shop.git"));
        let settings = shop.outside.path().join(".config/gh");
        fs::create_dir_all(&settings).unwrap();
        fs::write(
            settings.join("hosts.yml"),
            format!("{HOST}:\n  user: tester\n  oauth_token: dummy-token\n"),
        )
        .unwrap();
        let ran = Ran::from(it.command(&format!("{HAND_OFF} pr")).env_remove("GH_HOST").output().unwrap());
        assert_eq!(ran.exits(0).json()["handoff"]["url"], url(1));
    });
}

#[test]
fn a_group_has_a_pull_request_of_its_own() {
    offline(|| {
        let it = OnTheForge::of(Accepted::of(Shop::accepted(&[part(1, &[]), part(2, &[1])])));
        assert_eq!([it.opened_url("--stage 1"), it.opened_url("--stage 1")], [url(1), url(1)]);
        assert_eq!(it.input()["headRefName"], format!("{}-stages-1", it.task.branch));
        assert_has(&text(&it.input()["title"]), &["(stage 1)"]);
        assert_eq!(it.opened_url(""), url(2));
    });
}
