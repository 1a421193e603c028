//! `component export` and `--version`.

use std::fs;

use sha2::{Digest, Sha256};

use crate::support::{Shop, in_repository, printed};

#[test]
fn an_export_holds_the_component_with_its_digest_and_the_wit() {
    let shop = Shop::new();
    let exported = shop.json("component export --output vendor/okstra");

    let component = fs::read(shop.root.join("vendor/okstra/okstra-discussion.wasm")).unwrap();
    assert!(component.starts_with(b"\0asm\x0d\0\x01\0"), "the header of a component");
    let digest = format!("sha256:{:x}", Sha256::digest(&component));
    assert_eq!(exported["digest"], digest);
    for name in ["world.wit", "imports.wit", "exports.wit", "lifecycle.wit"] {
        let copy = fs::read_to_string(shop.root.join("vendor/okstra/wit").join(name)).unwrap();
        assert_eq!(copy, fs::read_to_string(in_repository("wit").join(name)).unwrap());
    }
    assert!(printed(&mut shop.okstra("component export --output vendor/okstra")).contains(&digest));
    assert!(!shop.root.join(".okstra").exists());
}

#[test]
fn an_export_onto_a_file_is_an_io_failure() {
    let shop = Shop::new();
    let output = shop.okstra("component export --output limits.toml").output().unwrap();

    assert_eq!(output.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Cannot write limits.toml/"));
}

#[test]
fn the_version_names_the_wit_package() {
    let shop = Shop::new();
    let version = printed(&mut shop.okstra("--version"));

    let package = version.strip_prefix(concat!("okstra ", env!("CARGO_PKG_VERSION"), " (")).unwrap();
    let declaration = format!("package {};", package.trim_end().trim_end_matches(')'));
    assert!(fs::read_to_string(in_repository("wit/world.wit")).unwrap().contains(&declaration));
}
