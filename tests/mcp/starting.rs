//! Where the server finds its project, and what `start` warns of.

use serde_json::{Value, json};

use crate::client::{Client, PROTOCOLS, refusal};
use crate::support::*;

fn start() -> Value {
    json!({"start": "Cache replies", "workers": ["scout"]})
}

#[test]
fn a_server_in_the_home_folder_works_in_the_clients_root() {
    for protocol in PROTOCOLS {
        let shop = Shop::new();
        shop.write("../my app/main.py", "");
        let mut client = Client::connect_from_home(&shop, protocol, &["my%20app"]);
        assert_eq!(client.ok("start", start())["taskKey"], "my-app:main:cache-replies", "{protocol}");

        // Of several roots, the one with a store is meant. A root may be a folder inside its project.
        let mut client = Client::connect_from_home(&shop, protocol, &["shop/src", "my%20app"]);
        assert_eq!(client.ok("status", json!({}))["discussions"][0]["name"], "cache-replies");
        assert!(!shop.outside.path().join(".okstra").exists());
    }
}

#[test]
fn without_one_root_that_is_a_project_it_refuses_and_writes_nothing() {
    for protocol in PROTOCOLS {
        let shop = Shop::new();
        shop.write("../other/main.py", "");
        for roots in [&[][..], &[""], &["gone"], &["shop", "other"]] {
            let refused = refusal(Client::connect_from_home(&shop, protocol, roots).call("start", start()));
            assert_eq!(refused["code"], "no-project", "{protocol} {roots:?}");
            assert_has(&refused["forUser"].to_string(), &["--project-root"]);
        }
        assert!(shop.files("..").keys().all(|file| !file.to_string_lossy().contains(".okstra")));
    }
}

#[test]
fn a_start_that_looks_like_a_path_and_names_no_file_is_a_note_for_the_user() {
    let shop = Shop::new();
    let mut client = Client::connect(&shop, PROTOCOLS[0], false);
    let started = client.ok("start", json!({"start": "docs/idae.md", "workers": ["scout"]}));
    assert_has(&started["notes"].to_string(), &["docs/idae.md is no file of the project"]);
    assert_eq!(client.ok("start", start())["notes"], json!([]));
}
