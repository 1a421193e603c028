//! `seeds TARGET FOLDER` writes the inputs that a target starts from.

use std::path::Path;
use std::{env, fs};

use okstra_discussion::discussion::editor::replies::{DRAFT_EXAMPLE, MERGE_EXAMPLE};
use okstra_discussion::discussion::research::instruction::RESEARCH_EXAMPLE;
use okstra_discussion::engine::prompts::VERIFY_EXAMPLE;
use okstra_discussion::model::LinkEvent;
use okstra_fuzz::project::{self, TWO_REVISIONS, path};
use okstra_fuzz::scene::Scene;
use okstra_fuzz::{duties, editing, stories};
use serde_json::json;

fn main() {
    let [_, target, folder] = &env::args().collect::<Vec<_>>()[..] else { panic!("seeds TARGET FOLDER") };
    let seeds = match target.as_str() {
        "log" => logs(),
        "lifecycle" => stories::logs().iter().flat_map(|log| cut_and_merged(log)).collect(),
        "duty" => duties::scenes().iter().flat_map(Scene::inputs).collect(),
        "editor" => editing::scenes().iter().flat_map(Scene::inputs).collect(),
        "reply" => replies(),
        "brief" => briefs(),
        other => panic!("{other} is no target"),
    };
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(Path::new(folder).join(format!("seed-{number}")), seed).unwrap();
    }
}

fn logs() -> Vec<String> {
    let links = project::fresh().text(&path::<LinkEvent>());
    let logs = [
        TWO_REVISIONS,
        include_bytes!("../../../tests/fixtures/replay/failed_worker/records.jsonl"),
        include_bytes!("../../../tests/fixtures/replay/torn_tail/records.jsonl"),
        include_bytes!("../../../tests/fixtures/replay/edited/records.jsonl"),
        links.as_bytes(),
    ];
    logs.into_iter().flat_map(|log| cut_and_merged(&String::from_utf8_lossy(log))).collect()
}

/// The log whole, cut short, and as two kinds of merge of branches that did the same at other times.
fn cut_and_merged(log: &str) -> Vec<String> {
    let (lines, mut seeds): (Vec<_>, _) = (log.split_inclusive('\n').collect(), Vec::new());
    for end in 1..=lines.len() {
        let (shared, ours) = lines[..end].split_at(end.saturating_sub(4).max(1));
        let (shared, ours) = (shared.concat(), ours.concat());
        let theirs = ours.replace(r#""at":"2"#, r#""at":"3"#).replace(r#""text":""#, r#""text":"Or: "#);
        seeds.push(format!("{shared}{ours}"));
        seeds.push(format!("{shared}{ours}{theirs}"));
        seeds.push(format!("{shared}<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> topic\n"));
    }
    seeds
}

fn replies() -> Vec<String> {
    let key = "9fQ2xZ7kLm4Rt8Vb";
    let evidence = json!([
        {"path": "/shop/limit.py", "line": "1-2", "quote": "LIMIT = 100"},
        {"path": "self", "line": 2, "quote": format!("한도 1 0.5 password = \"{key}\"")},
        {"url": format!("https://me:{key}@example.com"), "quote": format!("Bearer {key}")},
    ]);
    // A copy of an example is refused at once, so each duty also has a reply in words of its own.
    let replies = [
        json!({
            "findings": [{"summary": "One constant is the limit", "evidence": evidence}],
            "questions": [{"text": "On by default?", "options": ["On", "Off"], "recommended": "On"}],
            "requirements": [{"text": "Limit each client", "verify": "429", "appliesTo": "api"}],
            "inScope": ["The gateway"], "excluded": ["Billing"], "alternatives": ["A queue"], "direction": "Count",
        }),
        json!({"verdicts": [{"finding": "F-001", "verdict": "agree", "reason": "It is so", "evidence": evidence}]}),
        json!({"findings": [[3, 1]], "conflicts": [[2, 4]], "questions": [[1, 2]], "split": [1], "recommends": [[2, 2]]}),
        json!({
            "requirements": [{"text": "Limit each client", "verify": "429", "endState": "PB", "from": ["P1", "A-0001"]}],
            "inScope": [{"text": format!("Bearer {key}"), "appliesTo": "api", "from": ["P2"]}],
            "dropped": [{"proposal": "P3", "reason": "Said twice"}],
            "withdraw": [{"item": "N-0001", "reason": "Outdated"}],
            "conflicts": [{"between": ["A-0001", "D-0001"], "reason": "On and off"}],
        }),
    ];
    let mut seeds =
        Vec::from([RESEARCH_EXAMPLE, VERIFY_EXAMPLE, MERGE_EXAMPLE, DRAFT_EXAMPLE].map(String::from));
    for reply in replies.into_iter().chain(duties::scenes().into_iter().flat_map(|scene| scene.replies)) {
        seeds.extend([reply.to_string(), format!("In {{short}}:\n```json\n{reply}\n```\n")]);
    }
    seeds
}

fn briefs() -> Vec<String> {
    let brief = include_str!("../../../tests/cli/brief.md").replace("DIGEST", &format!("sha256:{:064}", 0));
    let yaml = "---\n%TAG ! t\n--- !m\n? &a [x, {y: 'z'}]\n: *a\nb: |\n  c\nd:\n  - - \"\\u00e9\"\n---\n한도";
    let disk = project::fresh();
    let written = disk.files().into_keys().filter(|path| path.ends_with(".md")).map(|path| disk.text(&path));
    let unpinned = "---\nbrief-id: b\nparent-id: none\ngenerator: me\nreporter-confirmations: complete\n\
        recommended-next-phase: requirements-discovery\n---\n# Quota\n\n## Context\n\n- Slow\n\n## Requirements\n\n\
        - **REQ-001**: Allow 60 — verify: a 429\n- Log it\n- n-2 Tell them\n\n## Reporter Confirmations\n\n- None\n";
    written.chain([brief, yaml.into(), unpinned.into()]).collect()
}
