//! Each limit from both sides, with the process held to a budget of memory and processor time.

use std::fs::File;
use std::io::{BufWriter, Write};

use serde_json::{Value, json};

use crate::support::*;

const MIB: usize = 1 << 20;
const LOG_LIMIT: usize = 256 * MIB;

/// What the operating system lets the process have. Address space is not capped: wasmtime reserves gigabytes.
#[derive(Clone, Copy)]
struct Budget {
    mebibytes: usize,
    seconds: u32,
}

const SMALL: Budget = Budget { mebibytes: 64, seconds: 10 };
const FOR_A_REPLY: Budget = Budget { mebibytes: 384, seconds: 60 };
const FOR_A_LOG: Budget = Budget { mebibytes: 2560, seconds: 120 };

fn run_within(Budget { mebibytes, seconds }: Budget, shop: &Shop, line: &str) -> Ran {
    let script = format!("ulimit -d {} && ulimit -t {seconds} && exec \"$0\" {line}", mebibytes << 10);
    shop.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_okstra")]).output().unwrap().into()
}

#[track_caller]
fn assert_refused(budget: Budget, shop: &Shop, line: &str, limit: &str) {
    let before = shop.files("..");
    assert_has(&run_within(budget, shop, line).exits(1).stderr, &[limit]);
    assert!(shop.files("..") == before, "{line} changed a file");
}

fn resize(shop: &Shop, path: &str, size: usize) {
    File::options().write(true).open(shop.root.join(path)).unwrap().set_len(size as u64).unwrap();
}

fn padded(text: &str, size: usize) -> String {
    format!("{text}{}", "x".repeat(size - text.len()))
}

#[test]
fn a_file_read_as_text_may_have_one_mebibyte() {
    let shop = Shop::drafted();
    shop.publish();
    let brief = shop.ok("discussion follow-up-brief --follow-up api")["briefPath"].clone();
    let brief = shop.read(brief.as_str().unwrap()) + "\n## Notes\n\n";
    shop.ok("discussion reopen --reason More");
    for line in [
        "validate-brief text.md",
        "prepare limits-api --task-type requirements-discovery --task-brief text.md",
        "plan add limits-api --file text.md",
        "memory add --file text.md",
        "prepare other --task-type discussion --discussion-start text.md",
        "discussion decide limits --text-file text.md",
    ] {
        shop.write("text.md", padded(&brief, MIB + 1));
        assert_refused(SMALL, &shop, line, "limit of 1 MiB");
        resize(&shop, "text.md", 1 << 30);
        assert_has(&run_within(SMALL, &shop, line).exits(1).stderr, &["limit of 1 MiB"]);
        resize(&shop, "text.md", MIB);
        run_within(SMALL, &shop, line).exits(0);
    }
    assert_eq!(shop.ok("discussion draft limits")["decisions"][0]["text"], padded(&brief, MIB));
}

#[test]
fn the_configuration_may_have_one_mebibyte() {
    let (shop, line) = (Shop::new(), "prepare limits --task-type discussion --discussion-start idea");
    shop.write("../home/config.toml", padded("#", MIB + 1));
    assert_refused(SMALL, &shop, line, "config.toml is over the limit of 1 MiB");
    resize(&shop, "../home/config.toml", MIB);
    run_within(SMALL, &shop, line).exits(0);
}

#[test]
fn an_endless_input_is_not_read_to_its_end() {
    let shop = Shop::new();
    shop.frame(&["scout"]);
    for (line, limit) in [
        ("discussion decide --text-file - </dev/zero", "limit of 1 MiB"),
        ("memory add --file /dev/zero", "limit of 1 MiB"),
        ("worker link-result --worker scout-analyser --file /dev/zero", "limit of 16 MiB"),
    ] {
        assert_refused(SMALL, &shop, line, limit);
    }
    assert_refused(FOR_A_LOG, &shop, "replay /dev/zero", "limit of 256 MiB");
}

/// The draft after a cycle in which the only worker printed this.
fn researched(reply: &str) -> Value {
    let shop = Shop::new();
    shop.write("../reply", reply);
    shop.configure("[workers.a]\ncommand = ['cat', '../reply']\nattempts = 1");
    shop.frame(&["a"]);
    run_within(FOR_A_REPLY, &shop, "discussion research").exits(0);
    shop.ok("discussion draft")
}

#[track_caller]
fn assert_reply_limit([inside, past]: [String; 2], claims: usize, limit: &str) {
    let draft = researched(&inside);
    assert_eq!((&draft["failures"], draft["claims"].as_array().unwrap().len()), (&json!([]), claims));
    let draft = researched(&past);
    assert_eq!((&draft["phase"], &draft["claims"]), (&json!("awaiting-recovery"), &json!([])));
    assert_has(draft["failures"][0]["reason"].as_str().unwrap(), &[limit]);
}

fn findings(count: usize, size: usize) -> String {
    let finding = |number| finding(&padded(&format!("Finding {number} "), size), "LIMIT = 100");
    json!({"findings": (0..count).map(finding).collect::<Vec<_>>()}).to_string()
}

#[test]
fn a_reply_may_have_sixteen_mebibytes() {
    let reply = findings(16, MIB - 100) + "\n";
    assert_reply_limit([16 * MIB, 16 * MIB + 1].map(|size| padded(&reply, size)), 16, "16 MiB");
}

#[test]
fn a_text_in_a_reply_may_have_one_mebibyte() {
    assert_reply_limit([MIB, MIB + 1].map(|size| findings(1, size)), 1, "limit of 1 MiB");
}

#[test]
fn a_reply_may_have_a_thousand_findings() {
    assert_reply_limit([1000, 1001].map(|count| findings(count, 40)), 1000, "limit of 1,000");
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn a_reply_may_be_nested_less_than_128_deep() {
    let reply = |depth: usize| findings(1, 40).replacen('{', &format!("{{\"a\":{},", nested(depth - 1)), 1);
    assert_reply_limit([127, 128].map(reply), 1, "limit of 128");
}

#[test]
fn no_nesting_in_a_stored_file_overflows_a_stack() {
    let shop = Shop::linked();
    shop.ok("manager task create q3");
    let deep = format!("{{\"format\":{}}}\n", nested(100_000));
    for (folder, name, line) in [
        (".okstra", "records.jsonl", "discussion status"),
        (".okstra", "links.jsonl", "discussion links"),
        (".okstra", "run-manifest-001.json", "discussion reopen --reason More"),
        ("../home/projects", "index.jsonl", "runs"),
        ("../home/managers", ".json", "manager task status q3"),
    ] {
        let mut files = shop.files(folder).into_iter();
        let (path, sound) = files.find(|(path, _)| path.to_str().unwrap().ends_with(name)).unwrap();
        std::fs::write(&path, &deep).unwrap();
        assert_has(&run_within(SMALL, &shop, line).exits(3).stderr, &[name, "damaged"]);
        std::fs::write(&path, sound).unwrap();
    }
}

#[test]
fn a_roster_has_one_to_five_analysers() {
    let (shop, line) = (Shop::new(), "prepare limits --task-type discussion --discussion-start idea");
    let with = |count| format!("{line} --json{}", " --worker claude".repeat(count));
    assert_refused(SMALL, &shop, &with(6).replace("--json", ""), "1 to 5");
    for count in [1, 5] {
        let run = run_within(SMALL, &shop, &with(count)).exits(0).json();
        assert_eq!(run["workers"].as_array().unwrap().len(), count);
    }
    shop.configure("roster = []");
    assert_refused(SMALL, &shop, line, "1 to 5");
}

/// Adds decisions of up to 1 MiB, until the log has room for exactly one more of a single letter.
fn fill_log(shop: &Shop) {
    let model = shop.ok("discussion decide --text x")["record"].clone();
    let line = |number: usize, text: &str| {
        let mut record = model.clone();
        (record["id"], record["seq"]) = (format!("D-{number:04}").into(), (number + 2).into());
        record.to_string().replace("\"x\"", &format!("\"{text}\"")) + "\n"
    };
    let mut room = LOG_LIMIT - shop.read(RECORDS).len() - line(258, "y").len();
    let mut log = BufWriter::new(File::options().append(true).open(shop.root.join(RECORDS)).unwrap());
    for number in 2..258 {
        let size = room / (258 - number);
        let text = padded(&number.to_string(), size - line(number, "").len());
        log.write_all(line(number, &text).as_bytes()).unwrap();
        room -= size;
    }
    log.flush().unwrap();
}

#[test]
fn a_log_may_grow_to_256_mebibytes_and_no_further() {
    let shop = Shop::new();
    shop.frame(&["scout"]);
    fill_log(&shop);
    let size = || shop.root.join(RECORDS).metadata().unwrap().len() as usize;
    assert_refused(FOR_A_LOG, &shop, "discussion decide --text yy", "limit of 256 MiB");
    run_within(FOR_A_LOG, &shop, "discussion decide --text y").exits(0);
    assert_eq!(size(), LOG_LIMIT);
    assert_eq!(run_within(FOR_A_LOG, &shop, "discussion verify --json").exits(0).json()["records"], 260);

    resize(&shop, RECORDS, LOG_LIMIT + 1);
    for line in ["discussion status", "discussion decide --text z", &format!("replay {RECORDS}")] {
        assert_has(&run_within(SMALL, &shop, line).exits(1).stderr, &["limit of 256 MiB"]);
    }
    assert_eq!(size(), LOG_LIMIT + 1);
}
