//! The table of what counts as a secret.

use super::values::{is_filled_in, is_key_block, is_random, is_random_key, is_url_password};

pub struct Rule {
    pub kind: &'static str,
    pub trigger: Trigger,
    /// The pattern is matched from the trigger on, and the first group that took part is the value. The search goes
    /// on after the match. To keep it linear, no pattern may read past its own next trigger and then fail.
    pub pattern: &'static str,
    pub is_secret: fn(&str) -> bool,
}

/// Literals of two bytes or more, one of which begins every match.
pub enum Trigger {
    /// The literal must start a word, and its letter case must match.
    Prefix(&'static [&'static str]),
    /// The literal may have any letter case, and may stand inside a name such as `dbPassword`.
    Anywhere(&'static [&'static str]),
}

const fn prefixed_key(kind: &'static str, prefixes: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { kind, trigger: Trigger::Prefix(prefixes), pattern, is_secret: is_filled_in }
}

/// Matches `NAME = VALUE` as code, JSON, YAML, a shell or a query string writes it. An unquoted value followed by a
/// bracket is a call, an index or a type, so that branch captures nothing.
macro_rules! assignment {
    ($name:literal) => {
        concat!(
            "(?i:",
            $name,
            r#")(?:_?\d{1,2})?\\?["'`]?[\]*]{0,2}(?:: ?&?(?:'static )?[A-Za-z]{3,6} )?"#,
            r#"[ \t]*(?::=|=>|=|:)(?:\*\*)?[ \t]*"#,
            r#"(?:[bru]?\\?["'`]([^\s"'`\\]+)|[\w.:!]+[(\[<]|([\w+/~!@#$%^*.:=-]*[\w+/~!@#$%^*=-]))"#
        )
    };
}

pub const RULES: &[Rule] = &[
    prefixed_key("aws-access-key", &["AKIA", "ASIA"], r"(A[KS]IA[A-Z0-9]{16})\b"),
    prefixed_key(
        "github-token",
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        r"(gh._[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    ),
    prefixed_key("gitlab-token", &["glpat-", "glrt-", "gldt-", "glptt-"], r"(gl[a-z]{2,3}-[\w-]{20,})"),
    prefixed_key("anthropic-key", &["sk-ant-"], r"(sk-ant-[\w-]{20,})"),
    prefixed_key("openrouter-key", &["sk-or-v1-"], r"(sk-or-v1-[A-Za-z0-9]{32,})"),
    prefixed_key("openai-key", &["sk-"], r"(sk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,}))"),
    prefixed_key("google-api-key", &["AIza"], r"(AIza[\w-]{35,})"),
    prefixed_key("google-oauth", &["GOCSPX-", "ya29."], r"((?:GOCSPX-|ya29\.(?:c\.)?)[\w-]{24,})"),
    prefixed_key("slack-token", &["xox", "xapp-"], r"((?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,})"),
    prefixed_key(
        "slack-webhook",
        &["hooks.slack.com/"],
        r"hooks\.slack\.com/[a-z]{8,9}/(T[A-Za-z0-9/]{30,})",
    ),
    prefixed_key(
        "stripe-key",
        &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"],
        r"((?:.k_...._|whsec_)[A-Za-z0-9]{16,})",
    ),
    prefixed_key("npm-token", &["npm_"], r"(npm_[A-Za-z0-9]{36,})"),
    prefixed_key("pypi-token", &["pypi-AgE"], r"(pypi-AgE[\w-]{40,})"),
    prefixed_key("hugging-face-token", &["hf_"], r"(hf_[A-Za-z0-9]{34,})"),
    prefixed_key("docker-token", &["dckr_pat_"], r"(dckr_pat_[\w-]{24,})"),
    prefixed_key("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], r"(do._v1_[A-Za-z0-9]{64,})"),
    prefixed_key("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], r"(shp.._[A-Za-z0-9]{32,})"),
    prefixed_key("sendgrid-key", &["SG."], r"(SG\.[\w-]{20,24}\.[\w-]{40,})"),
    prefixed_key("vault-token", &["hvs.", "hvb."], r"(hv.\.[A-Za-z0-9]{24}[\w-]*)"),
    prefixed_key("age-key", &["AGE-SECRET-KEY-1"], r"(AGE-SECRET-KEY-1[A-Za-z0-9]{58,})"),
    prefixed_key("jwt", &["eyJ"], r"(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})|eyJ[\w-]*"),
    Rule {
        kind: "private-key",
        trigger: Trigger::Anywhere(&["-----BEGIN "]),
        // The branches match a whole block, a header in quotes, and a block that was cut off.
        pattern: concat!(
            r"(-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:",
            r"(?:[^-]|-[^-])*-{5,6}END [A-Z0-9 ]{0,40}-----",
            r#"|["'`]"#,
            r"|(?:(?:\s|\\[nr])+(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info): [\w,-]+))*))"
        ),
        is_secret: is_key_block,
    },
    Rule {
        kind: "url-credentials",
        trigger: Trigger::Anywhere(&["://"]),
        pattern: r#"://[^\s/:"'`<>\[]*:([^\s/"'`<>]+)@[\w\[]"#,
        is_secret: is_url_password,
    },
    Rule {
        kind: "authorization-header",
        trigger: Trigger::Prefix(&["Bearer ", "bearer ", "Authorization", "authorization"]),
        pattern: r#"(?i:bearer|authorization["']?: ?["']?(?:basic|token)) ([\w+/~.=-]*[\w=])"#,
        is_secret: is_random_key,
    },
    Rule {
        kind: "password-assignment",
        trigger: Trigger::Anywhere(&["pass", "pwd", "비밀번호", "패스워드"]),
        pattern: assignment!("pass(?:word|wd|phrase)?|pwd|비밀번호|패스워드"),
        is_secret: is_random,
    },
    Rule {
        kind: "key-assignment",
        trigger: Trigger::Anywhere(&[
            "secret",
            "token",
            "credential",
            "api",
            "access",
            "account",
            "auth",
            "private",
            "signing",
            "encryption",
            "master",
        ]),
        pattern: assignment!("secret|token|credential|[a-z]{3,10}[_ .-]?key(?:_base)?"),
        is_secret: is_random_key,
    },
];
