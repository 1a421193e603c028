//! The package caches that a project's commands may write. Without them no set-up could install anything.

use std::env;
use std::path::PathBuf;

use super::places::Places;

/// The variable that moves a cache, and where it is by default, from the user's home folder.
const MOVABLE: [(&str, &str); 10] = [
    ("PIP_CACHE_DIR", ".cache/pip"),
    ("UV_CACHE_DIR", ".cache/uv"),
    ("POETRY_CACHE_DIR", ".cache/pypoetry"),
    ("npm_config_cache", ".npm"),
    ("npm_config_store_dir", ".local/share/pnpm/store"),
    ("YARN_CACHE_FOLDER", ".cache/yarn"),
    ("COREPACK_HOME", ".cache/node/corepack"),
    ("GOCACHE", ".cache/go-build"),
    ("GOMODCACHE", "go/pkg/mod"),
    ("COMPOSER_CACHE_DIR", ".cache/composer"),
];
/// The rest of cargo's folder holds programs and credentials.
const OF_CARGO: [&str; 2] = ["registry", "git"];
const OF_MAVEN: &str = ".m2/repository";

#[derive(Default)]
pub struct Caches {
    pub writable: Vec<PathBuf>,
    pub variables: Vec<(&'static str, PathBuf)>,
}

/// A cache that the user has is used where it is. A movable one that they lack is kept in okstra's home, since a
/// sandboxed tool could not make its own.
pub fn of_this_machine(places: &Places) -> std::io::Result<Caches> {
    let (users_home, own) = (env::home_dir().unwrap_or_default(), places.home.join("caches"));
    let located = |variable: &str, default: &str| {
        env::var_os(variable)
            .filter(|value| !value.is_empty())
            .map_or(users_home.join(default), PathBuf::from)
    };
    let usable =
        |folder: PathBuf| places.writable(&folder).ok().filter(|it| folder.is_absolute() && it.is_dir());
    std::fs::create_dir_all(&own)?;
    let mut caches = Caches::default();
    for (variable, default) in MOVABLE {
        match usable(located(variable, default)) {
            Some(folder) => caches.writable.push(folder),
            None => caches.variables.push((variable, own.join(variable.to_ascii_lowercase()))),
        }
    }
    let cargo = located("CARGO_HOME", ".cargo");
    for folder in OF_CARGO.map(|name| cargo.join(name)) {
        // This fails where cargo is not installed, and then nothing needs the folder.
        std::fs::create_dir(&folder).ok();
        caches.writable.extend(usable(folder));
    }
    caches.writable.extend(usable(users_home.join(OF_MAVEN)).into_iter().chain([own]));
    Ok(caches)
}
