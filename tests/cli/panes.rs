//! Workers in panes, with a real tmux on a socket of its own, and with a stand-in for cmux.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::builders::{honest_work_and, part};
use crate::support::{Ran, Shop, assert_has, column, finding, prints};

const RESEARCH: &str = "discussion research limits --panes";
const LAST_LINE: &str = "Close the workers' panes with: okstra team reclaim\n";
const USERS_PANE: &str = "%0";

struct Tmux<'a> {
    shop: &'a Shop,
    socket: PathBuf,
}

impl<'a> Tmux<'a> {
    fn start(shop: &'a Shop, columns: u32, rows: u32) -> Self {
        let program = shop.outside.path().join("bin/tmux");
        if !program.exists() {
            symlink(which::which("tmux").expect("scripts/setup installs tmux"), program).unwrap();
        }
        let tmux = Self { shop, socket: shop.outside.path().join("a, socket") };
        tmux.ask(&format!("-f /dev/null new-session -d -x {columns} -y {rows} cat -"));
        tmux
    }

    fn client(&self, line: &str) -> Ran {
        let mut command = self.shop.program("tmux");
        command.arg("-uS").arg(&self.socket).args(shlex::split(line).unwrap()).output().unwrap().into()
    }

    #[track_caller]
    fn ask(&self, line: &str) -> String {
        self.client(line).exits(0).stdout.trim().into()
    }

    /// As it would be run in the user's pane.
    fn okstra(&self, line: &str) -> Command {
        let server = format!("{},{},0", self.socket.display(), self.ask("display -p '#{pid}'"));
        let mut command = self.shop.command(line);
        command.env("TMUX", server).env("TMUX_PANE", USERS_PANE);
        command
    }

    #[track_caller]
    fn run(&self, line: &str) -> Ran {
        Ran::from(self.okstra(line).output().unwrap()).exits(0)
    }

    fn panes(&self, format: &str) -> Vec<String> {
        self.ask(&format!("list-panes -F '{format}'")).lines().map(String::from).collect()
    }

    fn ids(&self) -> Vec<String> {
        self.panes("#{pane_id}")
    }

    /// Waits for a pane that shows all of these, and returns its id and its text.
    #[track_caller]
    fn showing(&self, parts: &[&str]) -> (String, String) {
        eventually(&format!("a pane with {parts:?}"), || {
            let text = |id: &String| self.client(&format!("capture-pane -p -J -S - -t {id}")).stdout;
            let mut screens = self.ids().into_iter().map(|id| (id.clone(), text(&id)));
            screens.find(|(_, text)| parts.iter().all(|part| text.contains(part)))
        })
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.client("kill-server");
    }
}

/// The limit only keeps a broken build from hanging the suite.
#[track_caller]
fn eventually<T>(what: &str, look: impl Fn() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(90), "never saw {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn pane_folders(shop: &Shop) -> Vec<PathBuf> {
    let entries = shop.home.join("panes").read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_dir()).collect()
}

fn finds() -> String {
    prints(&json!({"findings": [finding("The limit is one constant", "LIMIT = 100")]}))
}

/// A framed discussion. Its home folder has all that tmux or a shell could take for something else.
fn framed(workers: &[(&str, String)]) -> Shop {
    let mut shop = Shop::new();
    shop.home = shop.home.with_file_name("it's #{pane_id} #(true); \"$HOME\"");
    for (name, research) in workers {
        shop.worker(name, &[("research", research.clone())]);
    }
    shop.frame(&workers.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    shop
}

/// Each waits for all the others, so none of them can take over another's pane.
fn meeting(names: &[&'static str]) -> Vec<(&'static str, String)> {
    let all_began: Vec<_> = names.iter().map(|name| format!("[ -e $dir/../{name}/research ]")).collect();
    let research = format!("until {}; do sleep 0.05; done; {}", all_began.join(" && "), finds());
    names.iter().map(|name| (*name, research.clone())).collect()
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_discussion_shows_each_worker_in_a_pane_until_it_is_reclaimed() {
    let token = format!("ghp_{}", "a1B2c3D4e5".repeat(4));
    let key_line = "MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo4lgOEePzNm0tRgeLezV6ffAt0gun";
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("echo '-----{word} RSA PRIVATE KEY-----' >&2"));
    let talks = format!(
        "printf 'bell\\007 #{{pane_id}} {token}\\n' >&2; {begin}; sleep 0.1; echo {key_line} >&2; sleep 0.1; {end}
         echo waiting $MY_API_KEY >&2; until [ -e $dir/go ]; do sleep 0.05; done; {}",
        finds()
    );
    let shop = framed(&[("a", talks), ("b", finds()), ("c", "echo 'No credit' >&2; exit 3".into())]);
    let tmux = Tmux::start(&shop, 200, 50);
    tmux.ask("set-option -g remain-on-exit on");

    let running = tmux.okstra(RESEARCH).env("MY_API_KEY", "zq81Lm0Pw7Xc").spawn().unwrap();
    let (a, text) = tmux.showing(&["waiting [secret: own-value]", "[working] a-analyser: research"]);
    assert_has(&text, &["bell\\u{7} #{pane_id} [secret: github-token]", "[secret: private-key]"]);
    assert!(!text.contains(key_line), "{text}");
    let (b, _) = tmux.showing(&["[finished] b-analyser: research"]);
    let (c, _) = tmux.showing(&["No credit", "[failed (exit)] c-analyser: research, attempt 2"]);
    let sizes = tmux.panes("#{pane_active} #{pane_width}x#{pane_height}");
    assert_eq!(sizes, ["1 99x50", "0 100x16", "0 100x16", "0 100x16"]);

    tmux.ask(&format!("kill-pane -t {c}"));
    eventually("the log of the closed pane go", || (pane_folders(&shop).len() == 2).then_some(()));
    let planned = shop.ok("team reclaim --dry-run");
    assert_eq!(
        [column(&planned["closed"], "paneId"), column(&planned["kept"], "paneId")],
        [json!([b]), json!([a])]
    );
    assert_eq!(column(&shop.ok("team teardown --dry-run")["closed"], "worker").as_array().unwrap().len(), 2);
    assert_eq!(tmux.ids().len(), 3);
    assert_eq!(
        shop.run("team reclaim limits").exits(0).stdout,
        format!(
            "Closed 1 pane:\n  {b}  b-analyser of limits: finished\nKept 1 pane:\n  {a}  a-analyser of limits: still working\n"
        )
    );
    assert_eq!(tmux.ids(), [USERS_PANE, &a]);

    kill(running);
    tmux.showing(&["[interrupted] a-analyser: research"]);
    assert_eq!(column(&shop.ok("team reclaim --dry-run")["closed"], "paneId"), json!([a]));

    let running = tmux.okstra(RESEARCH).spawn().unwrap();
    assert_eq!(tmux.showing(&["[working] a-analyser: research"]).0, a);
    assert_eq!(column(&shop.ok("team teardown")["closed"], "working"), json!([true]));
    assert_eq!(tmux.panes("#{pane_id} #{pane_width}"), ["%0 200"]);
    fs::write(shop.worker_folder("a").join("go"), "").unwrap();
    let ran = Ran::from(running.wait_with_output().unwrap());
    assert_has(&ran.stderr, &["research 1 finding"]);
    assert!(ran.stderr.ends_with(LAST_LINE), "{}", ran.stderr);

    assert_eq!(shop.run("team teardown").exits(0).stdout, "No pane is open.\n");
    assert_eq!(pane_folders(&shop), [] as [PathBuf; 0]);
    assert!(!shop.files(".okstra").keys().any(|path| path.to_string_lossy().contains("pane")));
}

#[test]
fn only_this_projects_panes_are_closed_and_never_one_that_has_their_id_on_a_later_server() {
    let shop = framed(&[("a", finds())]);
    let tmux = Tmux::start(&shop, 200, 50);
    tmux.run(RESEARCH);
    let (id, _) = tmux.showing(&["[finished] a-analyser"]);

    shop.write("../other/file", "");
    assert_eq!(shop.ok("team teardown --project-root ../other")["closed"], json!([]));
    shop.ok("prepare quotas --task-type discussion --discussion-start Quotas --worker a");
    assert_eq!(shop.ok("team teardown quotas")["closed"], json!([]));
    assert_eq!(tmux.ids(), [USERS_PANE, &id]);

    let folder = pane_folders(&shop).remove(0);
    let left = ["pane.json", "call", "viewer"].map(|name| (name, fs::read(folder.join(name)).unwrap()));
    let mut from_the_first_server = tmux.okstra("discussion research quotas --panes");
    drop(tmux);
    eventually("the viewer end with its server", || (!folder.exists()).then_some(()));
    let tmux = Tmux::start(&shop, 200, 50);
    assert_eq!(tmux.ask("split-window -d -P -F '#{pane_id}' cat -"), id);

    // A power cut leaves the record, from after the viewer has started or from before.
    for files in [&left[..], &left[..2]] {
        fs::create_dir(&folder).unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.join(name), bytes).unwrap());
        assert_eq!(tmux.run("team teardown --json").json()["closed"], json!([]));
        assert!(!folder.exists());
    }
    shop.ok("discussion confirm-subject quotas --subject Quotas --question 'Which quota?'");
    let ran = Ran::from(from_the_first_server.output().unwrap()).exits(0);
    assert_has(&ran.stderr, &["The tmux server in which okstra was started has ended."]);
    assert_eq!(tmux.ids(), [USERS_PANE, &id]);
}

#[test]
fn without_room_or_a_multiplexer_there_is_one_note_and_the_work_is_done() {
    let has_one_note = |ran: &Ran, note: &str| {
        assert_eq!(ran.stderr.matches("warning:").count(), 1, "{}", ran.stderr);
        assert_eq!(ran.stderr.matches("research 1 finding").count(), 3, "{}", ran.stderr);
        assert_has(&ran.stderr, &[note]);
    };
    let shop = framed(&meeting(&["a", "b", "c"]));
    let ran = shop.run(RESEARCH).exits(0);
    has_one_note(&ran, "Panes need tmux or cmux");
    assert!(!ran.stderr.contains(LAST_LINE) && !shop.home.join("panes").exists());
    shop.run("status --panes").exits(2);

    let shop = framed(&meeting(&["a", "b", "c"]));
    let tmux = Tmux::start(&shop, 60, 24);
    has_one_note(&tmux.run(RESEARCH), "This window has no room for another pane.");
    assert_eq!(tmux.panes("#{pane_active} #{pane_height}"), ["1 12", "0 5", "0 5"]);
}

#[test]
fn the_setting_gives_stages_that_are_built_side_by_side_a_pane_each() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    let config = shop.home.join("config.toml");
    fs::write(&config, format!("panes = true\n{}", fs::read_to_string(&config).unwrap())).unwrap();
    let waits = honest_work_and("until [ -e $dir/go ]; do sleep 0.05; done");
    shop.executes(1, &[&waits]);
    shop.executes(2, &[&waits]);
    let tmux = Tmux::start(&shop, 200, 50);

    let running = tmux.okstra("run limits-api --jobs 2").spawn().unwrap();
    let [one, two] = [1, 2].map(|stage| tmux.showing(&["[working]", &format!("implement, stage {stage}")]).0);
    assert_ne!(one, two);
    fs::write(shop.worker_folder("a").join("go"), "").unwrap();
    let ran = Ran::from(running.wait_with_output().unwrap()).exits(0);
    assert!(ran.stderr.ends_with(LAST_LINE), "{}", ran.stderr);

    let closed = shop.ok("team reclaim limits-api")["closed"].take();
    assert_eq!(closed[0]["taskKey"], "shop:main:limits-api");
    assert_eq!(tmux.ids(), [USERS_PANE]);
}

/// It notes its arguments, and has a shell run the text of `--command`, as cmux would.
const CMUX: &str = r#"#!/bin/sh
echo "$*" | sed 's/ --command .*//' >> "$HOME/cmux-calls"
case $* in *new-split*)
    for command; do :; done
    sh -c "$command" > /dev/null 2>&1 &
    echo "{\"surface_id\": \"UUID-$(grep -c new-split "$HOME/cmux-calls")\", \"type\": \"terminal\"}"
esac
"#;

#[test]
fn cmux_is_given_its_documented_commands() {
    let shop = framed(&meeting(&["a", "b"]));
    let stand_in = shop.outside.path().join("bin/cmux");
    fs::write(&stand_in, CMUX).unwrap();
    fs::set_permissions(&stand_in, fs::Permissions::from_mode(0o755)).unwrap();
    let socket = shop.outside.path().join("cmux.sock").display().to_string();
    let variables = [("CMUX_WORKSPACE_ID", "W"), ("CMUX_SURFACE_ID", "USER"), ("CMUX_SOCKET_PATH", &socket)];

    Ran::from(shop.command(RESEARCH).envs(variables).output().unwrap()).exits(0);
    let has_viewer = |folder: &PathBuf| folder.join("viewer").metadata().is_ok_and(|file| file.len() > 0);
    eventually("both viewers", || pane_folders(&shop).iter().all(has_viewer).then_some(()));
    assert_eq!(column(&shop.ok("team reclaim")["closed"], "paneId"), json!(["UUID-1", "UUID-2"]));

    let calls = fs::read_to_string(shop.outside.path().join("cmux-calls")).unwrap();
    assert_eq!(
        calls.replace(&socket, "S"),
        "--socket S --json --id-format uuids new-split right --workspace W --surface USER --focus false\n\
         --socket S --json --id-format uuids new-split down --workspace W --surface UUID-1 --focus false\n\
         --socket S close-surface --workspace W --surface UUID-1\n\
         --socket S close-surface --workspace W --surface UUID-2\n"
    );
}
