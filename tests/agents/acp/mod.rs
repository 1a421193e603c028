//! The real Grok, Copilot CLI and OpenCode, over the Agent Client Protocol.

mod building;
mod reading;

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::machine::{Machine, installed_packages};
use crate::model::Model;

const AGENTS: [&str; 3] = ["grok", "copilot", "opencode"];
const MANUAL: &str = include_str!("../../../docs/workers.md");

/// Makes a test of each function, which then runs without a network.
macro_rules! offline_tests {
    ($module:literal: $($name:ident),* $(,)?) => {
        mod offline {
            $(#[test]
            fn $name() {
                crate::machine::offline(concat!("acp::", $module, "::offline::", stringify!($name)), super::$name);
            })*
        }
    };
}
use offline_tests;

/// The built-in agents and these three, each set up as a user would.
fn machine(sandbox: &str, model: Model) -> Machine {
    let machine = Machine::new(sandbox, model);
    let packages = installed_packages("acp", include_bytes!("package-lock.json"));
    for name in AGENTS {
        let program = packages.join("node_modules/.bin").join(name).canonicalize().unwrap();
        symlink(program, machine.path("bin").join(name)).unwrap();
    }
    fs::create_dir_all(machine.path("home/.cache")).unwrap();
    symlink(packages.join("home/.cache/copilot"), machine.path("home/.cache/copilot")).unwrap();

    let url = &machine.model.url;
    machine.write("home/.grok/config.toml", &format!("endpoints.models_base_url = '{url}/grok/v1'"));
    machine.write(
        "home/.copilot/settings.json",
        &format!("// The user's own.\n{}", json!({"model": "scripted"})),
    );
    let local_model =
        first_block_of_the_manual("json").replace("http://localhost:11434", &format!("{url}/opencode"));
    machine.write("home/.config/opencode/opencode.json", &local_model);
    configure(&machine, "");
    machine
}

/// `first` comes before the tables that lead Grok and Copilot to the scripted model.
fn configure(machine: &Machine, first: &str) {
    let provider = format!("{}/copilot/v1", machine.model.url);
    let settings = format!(
        "{first}\nworkers.grok.env.XAI_API_KEY = 'dummy-key'\n\
         workers.copilot.env = {{ COPILOT_PROVIDER_BASE_URL = '{provider}', COPILOT_OFFLINE = 'true', \
         COPILOT_MODEL = 'scripted' }}\n"
    );
    machine.write("okstra/config.toml", &settings);
}

fn first_block_of_the_manual(language: &str) -> &'static str {
    let (_, section) = MANUAL.split_once("### A local model").unwrap();
    let (_, rest) = section.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}
