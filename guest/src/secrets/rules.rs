//! The table of what counts as a secret.

use super::values::{is_filled_in, is_key_block, is_random, is_random_key, is_url_password};

pub struct Rule {
    pub kind: &'static str,
    pub trigger: Trigger,
    /// Matched from the trigger on; the first group that took part is the value. The search goes on after
    /// the match, so it stays linear as long as no pattern reads past its own next trigger and then fails.
    pub pattern: &'static str,
    pub is_secret: fn(&str) -> bool,
}

/// Literals of two bytes or more, one of which begins every match.
pub enum Trigger {
    /// In this case, at the start of a word.
    Prefix(&'static [&'static str]),
    /// In any case, also inside a name such as `dbPassword`.
    Anywhere(&'static [&'static str]),
}

const fn shape(kind: &'static str, prefixes: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { kind, trigger: Trigger::Prefix(prefixes), pattern, is_secret: is_filled_in }
}

/// `NAME = VALUE` as code, JSON, YAML, a shell or a query string has it. A bare value that goes on with a
/// bracket is a call, an index or a type: that branch has no group.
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
    shape("aws-access-key", &["AKIA", "ASIA"], r"(A[KS]IA[A-Z0-9]{16})\b"),
    shape(
        "github-token",
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"],
        r"(gh._[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    ),
    shape("gitlab-token", &["glpat-", "glrt-", "gldt-", "glptt-"], r"(gl[a-z]{2,3}-[\w-]{20,})"),
    shape("anthropic-key", &["sk-ant-"], r"(sk-ant-[\w-]{20,})"),
    shape("openrouter-key", &["sk-or-v1-"], r"(sk-or-v1-[A-Za-z0-9]{32,})"),
    shape("openai-key", &["sk-"], r"(sk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,}))"),
    shape("google-api-key", &["AIza"], r"(AIza[\w-]{35,})"),
    shape("google-oauth", &["GOCSPX-", "ya29."], r"((?:GOCSPX-|ya29\.(?:c\.)?)[\w-]{24,})"),
    shape("slack-token", &["xox", "xapp-"], r"((?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,})"),
    shape("slack-webhook", &["hooks.slack.com/"], r"hooks\.slack\.com/[a-z]{8,9}/(T[A-Za-z0-9/]{30,})"),
    shape(
        "stripe-key",
        &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"],
        r"((?:.k_...._|whsec_)[A-Za-z0-9]{16,})",
    ),
    shape("npm-token", &["npm_"], r"(npm_[A-Za-z0-9]{36,})"),
    shape("pypi-token", &["pypi-AgE"], r"(pypi-AgE[\w-]{40,})"),
    shape("hugging-face-token", &["hf_"], r"(hf_[A-Za-z0-9]{34,})"),
    shape("docker-token", &["dckr_pat_"], r"(dckr_pat_[\w-]{24,})"),
    shape("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], r"(do._v1_[A-Za-z0-9]{64,})"),
    shape("shopify-token", &["shpat_", "shpca_", "shppa_", "shpss_"], r"(shp.._[A-Za-z0-9]{32,})"),
    shape("sendgrid-key", &["SG."], r"(SG\.[\w-]{20,24}\.[\w-]{40,})"),
    shape("vault-token", &["hvs.", "hvb."], r"(hv.\.[A-Za-z0-9]{24}[\w-]*)"),
    shape("age-key", &["AGE-SECRET-KEY-1"], r"(AGE-SECRET-KEY-1[A-Za-z0-9]{58,})"),
    shape("jwt", &["eyJ"], r"(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})|eyJ[\w-]*"),
    Rule {
        kind: "private-key",
        trigger: Trigger::Anywhere(&["-----BEGIN "]),
        // A whole block, a header in quotes, or a block that was cut off.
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
