//! `usage-report`, `run-audit`, `log-report` and `error-zip`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::builders::{honest_work_and, part};
use crate::support::{RECORDS, Ran, Shop, assert_has, column, finding, prints};

const LOGS: &str = ".okstra/tasks/main/limits/runs/discussion/logs";

fn reports(usage: &str) -> String {
    format!("echo '{usage}' > \"$OKSTRA_WORKER_USAGE\"")
}

fn finds(summary: &str) -> String {
    prints(&json!({"findings": [finding(summary, "LIMIT = 100")]}))
}

/// Unpacks it with a reader that shares no code with okstra, and returns each file's text by its path in the zip.
fn unpacked(shop: &Shop, zip: &Value) -> Vec<(String, String)> {
    let python = which::which("python3").expect("install `python3` for this test");
    let folder = tempfile::tempdir_in(shop.outside.path()).unwrap();
    let mut unzip = std::process::Command::new(python);
    unzip.args(["-m", "zipfile", "-e", zip["path"].as_str().unwrap()]).arg(folder.path());
    Ran::from(unzip.output().unwrap()).exits(0);
    let top = folder.path().join("okstra-error");
    let files = shop.files(top.to_str().unwrap()).into_iter();
    files
        .map(|(path, bytes)| {
            (path.strip_prefix(&top).unwrap().display().to_string(), String::from_utf8(bytes).unwrap())
        })
        .collect()
}

#[test]
fn a_command_workers_usage_counts_for_each_attempt_and_a_bad_report_costs_no_reply() {
    let shop = Shop::new();
    let paid = reports(r#"{"inputTokens": 1000, "outputTokens": 50, "costUsd": 0.25, "model": "large-1"}"#);
    let after_a_failure =
        format!("{paid}; [ $OKSTRA_WORKER_ATTEMPT = 2 ] || exit 1; {}", finds("One constant"));
    shop.worker("a", &[("research", after_a_failure), ("verify", format!("{paid}; exit 1"))]);
    let careless = reports(r#"{"inputTokens": 7, "outputTokens": -1}"#);
    shop.worker("b", &[("research", format!("{careless}; {}", finds("No test covers it")))]);
    shop.worker("editor", &[("merge", format!("{}; echo '{{}}'", reports(r#"{"costUsd": 2}"#)))]);
    shop.ok("prepare limits --task-type discussion --discussion-start Limits --worker a --worker b --editor editor");
    shop.ok("discussion confirm-subject limits --subject 'Rate limits' --question 'Which limit?'");
    assert_eq!(shop.ok("discussion research limits")["action"], "closed");

    let usage = shop.ok("usage-report");
    let calls: usize = ["a", "b", "editor"].iter().map(|name| shop.calls(name).len()).sum();
    assert_eq!(column(&usage["rows"], "model"), json!(["large-1", null, null]));
    assert_eq!(column(&usage["rows"], "inputTokens"), json!([4000, 7, null]));
    assert_eq!(column(&usage["rows"], "outputTokens"), json!([200, null, null]));
    assert_eq!(column(&usage["rows"], "costUsd"), json!([1.0, null, 2.0]));
    assert_eq!(column(&usage["rows"], "partial"), json!([false, true, false]));
    assert_eq!(
        (&usage["total"]["attempts"], &usage["phases"][0]["phase"]),
        (&json!(calls), &json!("discussion"))
    );
    let total = "tokens at least 4007 in, at least 200 out";
    assert_has(
        &shop.run("usage-report").stdout,
        &["tokens at least 7 in, unknown out", total, "cost at least $3.0000"],
    );
    let logs = String::from_utf8(shop.files(LOGS).into_values().flatten().collect()).unwrap();
    assert_has(
        &logs,
        &["OKSTRA_WORKER_USAGE: `outputTokens` is not a whole number", "50 out; cost: $0.25; model: large-1"],
    );

    shop.ok("discussion discard limits");
    assert_eq!(shop.ok("usage-report"), usage);
}

#[test]
fn a_built_task_is_counted_by_phase_and_its_failed_gate_leads_to_its_log() {
    let shop = Shop::approved(&[part(1, &[])]);
    let paid = reports(r#"{"costUsd": 0.5}"#);
    let broken = honest_work_and(&format!("{paid}; echo 'PART = 0' > src/part_1.py"));
    shop.executes(1, &[&broken]);
    assert_eq!(shop.ok("run limits-api")["waitsFor"], "decision");

    let audit = shop.run("run-audit --json").exits(1).json();
    let run = audit["tasks"][0]["runs"].as_array().unwrap().last().unwrap();
    assert_eq!((&run["taskType"], &run["ok"]), (&json!("implementation"), &json!(false)));
    assert_eq!(column(&run["findings"], "grade"), json!(["advisory", "advisory", "failure"]));
    assert!(shop.root.join(run["findings"][2]["logPath"].as_str().unwrap()).is_file());
    assert_eq!(audit["next"], "okstra task resolve shop:main:limits-api --stage 1 --choice retry");

    shop.executes(1, &[&honest_work_and(&paid)]);
    shop.ok("task resolve limits-api --choice retry");
    assert_eq!(shop.ok("run limits-api")["verdict"], "accepted");
    assert_has(
        &shop.run("run-audit").exits(0).stdout,
        &["0 failures", "See: okstra run-audit shop:main:limits-api"],
    );

    assert_eq!(shop.ok("error-zip --dry-run")["tasks"], json!(["tasks/main/limits-api"]));

    let usage = shop.ok("usage-report");
    let phases = [
        "discussion",
        "requirements-discovery",
        "implementation-option-selection",
        "implementation-planning",
        "implementation",
        "final-verification",
    ];
    assert_eq!(column(&usage["phases"], "phase"), json!(phases));
    let cost = 0.5 * shop.rounds(1).len() as f64;
    assert_eq!(column(&usage["phases"], "costUsd"), json!([null, null, null, null, cost, null]));
    // The discussion's one call is not among those that the workers have noted.
    let calls = 1 + ["a", "b", "c"].iter().map(|name| shop.calls(name).len()).sum::<usize>();
    assert_eq!(usage["total"]["attempts"], calls);

    let logs = shop.ok("log-report --limit 100");
    assert_eq!((&logs["count"], &logs["logsWithoutPrompt"]), (&json!(calls), &json!(0)));
}

#[test]
fn a_failed_worker_is_traced_from_the_audit_to_its_log_and_its_prompt() {
    let shop = Shop::new();
    assert_has(&shop.run("run-audit").exits(0).stdout, &["no run to audit"]);
    shop.worker("a", &[("research", finds("One constant"))]);
    shop.worker("b", &[("research", "printf 'no quota \\033[2J left\\n' >&2; exit 3".into())]);
    shop.configure("sandbox = 'off'");
    shop.frame(&["a", "b"]);
    shop.run("discussion research limits");

    let shown = shop.run("run-audit limits").exits(1).stdout;
    let failure = "Failure: Attempt 2 of b-analyser at `research` failed (exit).";
    let advisory = "Advisory: 2 attempts ran without a sandbox: b-analyser under the mutation audit.";
    let next = "Next: okstra discussion recover shop:main:limits --failure X-0001";
    assert_has(
        &shown,
        &["shop:main:limits, discussion run 1", failure, "no quota", "Remedy: ", advisory, next],
    );
    assert!(!shown.contains('\x1b'));
    let log = shown.lines().filter_map(|line| line.strip_prefix("    Log: ")).next_back().unwrap();
    assert_has(&shop.read(log), &["no quota"]);

    let lock = fs::File::open(shop.root.join(LOGS).with_file_name(".dispatch.lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(shop.run("run-audit --json").exits(1).json()["working"], json!(["shop:main:limits"]));

    let report = shop.ok("log-report");
    let (largest, size_of) = (&report["logs"][0], |path: &Value| shop.read(path.as_str().unwrap()).len());
    let (transcript, prompt) = (size_of(&largest["path"]), size_of(&largest["promptPath"]));
    assert_eq!(
        [&largest["sizeBytes"], &largest["transcriptBytes"], &largest["promptBytes"]],
        [transcript, transcript, prompt]
    );
    assert!((largest["ratio"].as_f64().unwrap() - transcript as f64 / prompt as f64).abs() < 1e-9);
    assert_has(report["logs"][2]["path"].as_str().unwrap(), &["research-a-analyser-1.log"]);
    assert_eq!(
        report["totalBytes"],
        report["logs"].as_array().unwrap().iter().map(|it| size_of(&it["path"])).sum::<usize>()
    );

    fs::remove_file(shop.root.join(largest["promptPath"].as_str().unwrap())).unwrap();
    assert_has(
        &shop.run("log-report limits --limit 1").exits(0).stdout,
        &["missing  unknown", "lack 1 prompt", "1 of 3 shown"],
    );
}

#[test]
fn the_zip_masks_secrets_lists_its_files_and_is_made_from_a_damaged_store_too() {
    const GITHUB_TOKEN: [&str; 2] = ["ghp_", "Zk3vQ9xLm2Tt7Rb1Wc8Yd4Hs6Jn0Pa5Ue2Gf"];
    let (shop, token) = (Shop::new(), GITHUB_TOKEN.concat());
    shop.worker(
        "b",
        &[("research", "echo \"$SHOP_PASSWORD, $OWN_KEY, $2 in $HOME/notes\" >&2; exit 3".into())],
    );
    shop.configure(
        "args = ['--token', 'plain-flag-value']\nenv = { OWN_KEY = 'plain \"own\" value', MODE = 'fast' }",
    );
    shop.frame(&["b"]);
    shop.ok(&format!("discussion add-material limits --kind evidence --text 'It logs in with {token}'"));
    shop.ok("prepare quiet --task-type discussion --discussion-start 'Something else' --worker b");
    let with_a_secret =
        |line: &str| Ran::from(shop.command(line).env("SHOP_PASSWORD", "plain words").output().unwrap());
    with_a_secret("discussion research limits");
    shop.write("../login.json", "the login");
    symlink(shop.root.join("../login.json"), shop.root.join(LOGS).join("linked.log")).unwrap();
    shop.write(&format!("{LOGS}/auth.json"), "the login");

    let zip = with_a_secret("error-zip --json").exits(0).json();
    assert_eq!(zip["tasks"], json!(["tasks/main/limits"]));
    assert_eq!(column(&zip["leftOut"], "path"), json!([format!("{LOGS}/linked.log")]));
    assert_eq!(fs::metadata(zip["path"].as_str().unwrap()).unwrap().permissions().mode() & 0o077, 0);
    let files = unpacked(&shop, &zip);
    let text_of = |ending: &str| &files.iter().find(|(path, _)| path.ends_with(ending)).expect(ending).1;
    assert_eq!(files.len(), zip["entries"].as_array().unwrap().len());
    let home = shop.outside.path().to_str().unwrap();
    for (path, text) in &files {
        assert!(path == "README.txt" || text_of("README.txt").contains(path), "{path} is not listed");
        for secret in
            ["plain words", "plain-flag-value", "own\" value", "own\\\" value", &token, home, "the login"]
        {
            assert!(!text.contains(secret), "{path} holds {secret}");
        }
    }
    assert_has(
        text_of("analyser-2.log"),
        &["[secret: own-value], [secret: own-value], [secret: own-value] in ~/notes"],
    );
    assert_has(text_of("records.jsonl"), &["It logs in with [secret: github-token]"]);
    assert_has(text_of("config.toml"), &["MODE = \"fast\"", "--token"]);
    assert_has(text_of("README.txt"), &["quote your source code", "linked.log is a symlink"]);
    assert_eq!(text_of("run-audit.json").parse::<Value>().unwrap()["tasks"][0]["ok"], false);

    shop.write(RECORDS, b"<<<<<<< \xff\n");
    assert_has(&shop.run("run-audit").exits(1).stdout, &["records.jsonl", "Next: okstra discussion repair"]);
    shop.write(".okstra/project.json", "{");
    shop.configure("not = toml = at all");
    shop.write("bug.zip", "mine");
    assert_eq!(shop.refused("error-zip --output bug.zip"), "output-exists");
    assert_eq!(shop.refused("error-zip --output src/limit.py --replace"), "invalid-output");
    let listed = shop.run("error-zip limits --output bug.zip --replace --dry-run").exits(0).stdout;
    assert_has(
        &listed,
        &["discussion/records.jsonl", "3 in prompts", "Left out: config.toml", "source code"],
    );
    assert!(!listed.contains("quiet") && shop.read("bug.zip") == "mine");
    let files = unpacked(&shop, &shop.ok("error-zip --output bug.zip --replace"));
    assert!(files.iter().any(|(path, text)| path == RECORDS && text.starts_with("<<<<<<< ")));
    assert!(
        files.iter().any(|(path, text)| path == "run-audit.json" && text.contains("project.json is damaged"))
    );
    assert!(files.iter().all(|(_, text)| !text.contains("plain-flag-value")));
}

#[test]
fn a_key_of_no_known_shape_reaches_no_log_and_no_reason() {
    let (configured, inherited) = ("zq81Lm0Pw7Xc42Vb95Nh63Tg18Rd27Ks", "Vb95-inherited-0Pw7");
    let shop = Shop::new();
    let talks = format!(
        "echo {}$MY_API_KEY >&2; echo {}$MY_API_KEY >&2; echo plain $MY_API_KEY $SHOP_TOKEN by oauth >&2; exit 1",
        "x ".repeat(240),
        "y ".repeat(90)
    );
    shop.worker("a", &[("research", talks)]);
    shop.configure(&format!("[workers.a.env]\nMY_API_KEY = '{configured}'\nAUTH_MODE = 'oauth'"));
    shop.frame(&["a"]);
    let ran =
        Ran::from(shop.command("discussion research limits").env("SHOP_TOKEN", inherited).output().unwrap());

    let audit = shop.run("run-audit limits").stdout;
    let logs = String::from_utf8(shop.files(LOGS).into_values().flatten().collect()).unwrap();
    for text in [&audit, &logs] {
        assert_has(text, &["plain [secret: own-value] [secret: own-value] by oauth"]);
    }
    let stored =
        String::from_utf8_lossy(&Vec::from_iter(shop.files(".okstra").into_values().flatten())).into();
    for text in [stored, ran.stdout, ran.stderr] {
        assert!(!text.contains(&configured[..6]) && !text.contains(inherited), "{text}");
    }

    shop.ok("prepare quotas --task-type discussion --discussion-start Quotas --worker scout");
    assert_eq!(shop.run("usage-report quotas").stdout, "No worker has run for quotas.\n");
}
