//! What would let a project's command push or open a pull request as the user.

use std::env;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;

/// These lead to an agent that holds credentials, or point git at the user's own repository and settings.
const WITHHELD_STARTS: [&str; 8] = [
    "GIT_",
    "GH_",
    "GLAB_",
    "SSH_AUTH_SOCK",
    "SSH_ASKPASS",
    "GPG_AGENT_INFO",
    "VSCODE_GIT_",
    "DBUS_SESSION_BUS_ADDRESS",
];
const FORGES: [&str; 11] =
    ["GIT", "GH", "GITHUB", "GL", "GITLAB", "GITEA", "FORGEJO", "CODEBERG", "BITBUCKET", "DEVOPS", "CI"];
const SECRETS: [&str; 6] = ["TOKEN", "PAT", "PASSWORD", "SECRET", "KEY", "CREDENTIALS"];

/// People name a forge's token in many ways, so any name with both a forge and a word for a secret counts.
pub fn is_withheld(variable: &str) -> bool {
    let name = variable.to_ascii_uppercase();
    let has_one_of = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
    WITHHELD_STARTS.iter().any(|start| name.starts_with(start))
        || (has_one_of(&FORGES) && has_one_of(&SECRETS))
}

/// Those of the SSH agent, the desktop's keyring and git's credential cache.
pub fn sockets() -> Vec<PathBuf> {
    let below =
        |variable: &str, path: &str| env::var_os(variable).map(|folder| PathBuf::from(folder).join(path));
    let named = [
        env::var_os("SSH_AUTH_SOCK").map(PathBuf::from),
        below("XDG_RUNTIME_DIR", "bus"),
        below("XDG_CACHE_HOME", "git/credential/socket"),
        below("HOME", ".cache/git/credential/socket"),
        below("HOME", ".git-credential-cache/socket"),
    ];
    let real = named.into_iter().flatten().filter_map(|path| path.canonicalize().ok());
    real.filter(|path| path.metadata().is_ok_and(|it| it.file_type().is_socket())).collect()
}

#[cfg(test)]
mod tests {
    use super::is_withheld;

    #[test]
    fn a_forges_token_is_withheld_under_any_usual_name_and_other_settings_are_not() {
        let tokens = "GH_TOKEN GITHUB_PAT GITLAB_PRIVATE_TOKEN GL_TOKEN HOMEBREW_GITHUB_API_TOKEN CI_JOB_TOKEN github_token";
        assert!(tokens.split(' ').all(is_withheld));
        assert!(!"CI GITHUB_ACTIONS PATH DATABASE_PASSWORD NPM_TOKEN".split(' ').any(is_withheld));
    }
}
