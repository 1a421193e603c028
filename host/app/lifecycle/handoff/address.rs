//! A repository on another machine, as a remote's URL names it.

use std::fmt;

#[derive(Clone, PartialEq)]
pub struct Address {
    /// In lower case. Over HTTP it includes a port.
    pub host: String,
    /// Such as `acme/shop`.
    pub path: String,
    /// The host may then be an alias from the user's ssh settings.
    pub is_over_ssh: bool,
}

impl Address {
    /// None for a folder on this machine. A user's name and password are left out.
    pub fn parse(url: &str) -> Option<Self> {
        let (is_over_ssh, (authority, path)) = match url.split_once("://") {
            Some(("http" | "https", rest)) => (false, rest.split_once('/')?),
            Some(("ssh" | "git+ssh" | "ssh+git", rest)) => (true, rest.split_once('/')?),
            Some(_) => return None,
            // As for git, a slash before the first colon makes it a folder.
            None => (true, url.split_once(':').filter(|(authority, _)| !authority.contains('/'))?),
        };
        let host = authority.rsplit('@').next()?;
        let host = if is_over_ssh { host.split(':').next()? } else { host };
        let path = path.trim_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path);
        let is_plain = |text: &str| text.chars().all(|it| it.is_alphanumeric() || "-._:/~".contains(it));
        (host.starts_with(char::is_alphanumeric) && is_plain(host) && is_plain(path)).then(|| Self {
            host: host.to_lowercase(),
            path: path.into(),
            is_over_ssh,
        })
    }

    /// None unless the path has the form `OWNER/NAME`.
    pub fn owner(&self) -> Option<&str> {
        self.path.split_once('/').filter(|(_, name)| !name.contains('/')).map(|(owner, _)| owner)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.host, self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_url_names_the_same_repository() {
        for url in [
            "https://forge.example/acme/shop",
            "https://user:secret@Forge.Example/acme/shop.git/",
            "git@forge.example:acme/shop.git",
            "forge.example:/acme/shop",
            "ssh://git@forge.example:2222/acme/shop.git",
        ] {
            assert_eq!(Address::parse(url).unwrap().to_string(), "forge.example/acme/shop", "{url}");
        }
    }

    #[test]
    fn a_folder_or_an_option_is_no_address() {
        for url in [
            "/srv/shop.git",
            "../shop",
            "./a:b",
            "file:///srv/shop",
            "-oProxyCommand=x:acme/shop",
            "ssh://-x/a/b",
        ] {
            assert!(Address::parse(url).is_none(), "{url}");
        }
    }

    #[test]
    fn only_a_path_of_two_parts_has_an_owner() {
        let owner = |url| Address::parse(url).unwrap().owner().map(String::from);
        assert_eq!(
            ["h:acme/shop", "h:shop", "h:acme/team/shop"].map(owner),
            [Some("acme".into()), None, None]
        );
    }
}
