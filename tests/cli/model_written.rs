//! Three analysers and an editor that give the replies in `tests/fixtures/replies`, which a model wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Shop, prints};

const ANALYSERS: [&str; 3] = ["ada", "bo", "cy"];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/replies/{name}.json"))
}

pub fn reply(name: &str) -> Value {
    fs::read_to_string(fixture(name)).unwrap().parse().unwrap()
}

/// The project has each quote at its stated line, as the one that the model read had.
fn write_cited_files(shop: &Shop) {
    let mut files = BTreeMap::<String, Vec<String>>::new();
    for research in ANALYSERS.map(|name| reply(&format!("research-{name}"))) {
        let findings = research["findings"].as_array().unwrap();
        for citation in findings.iter().flat_map(|finding| finding["evidence"].as_array().unwrap()) {
            let lines = files.entry(citation["path"].as_str().unwrap().into()).or_default();
            let line = citation["line"].as_u64().unwrap() as usize;
            lines.resize(lines.len().max(line), String::new());
            lines[line - 1] += &format!(" {} ;", citation["quote"].as_str().unwrap());
        }
    }
    files.iter().for_each(|(path, lines)| shop.write(path, lines.join("\n")));
}

/// `ed` is the editor. The recorded verdicts count the unmerged findings and all agree, so here they agree with each.
pub fn shop() -> Shop {
    let shop = Shop::new();
    write_cited_files(&shop);
    let agreeing = (1..=33).map(|number| json!({"finding": format!("F-{number:03}"), "verdict": "agree"}));
    let verdicts = prints(&json!({"verdicts": agreeing.collect::<Vec<_>>()}));
    shop.configure("roster = ['ada', 'bo', 'cy']");
    for name in ANALYSERS {
        shop.worker(
            name,
            &[("research", prints(&reply(&format!("research-{name}")))), ("verify", verdicts.clone())],
        );
    }
    shop.worker("ed", &[("merge", prints(&reply("merge"))), ("draft", prints(&reply("draft")))]);
    shop
}
