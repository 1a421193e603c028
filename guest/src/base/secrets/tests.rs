//! Every key here is put together at run time, so that no scanner finds one in the repository.

use super::*;

fn noise(length: usize) -> String {
    ["q7Z", "r2K", "m9X", "b4T", "w"].concat().chars().cycle().take(length).collect()
}

fn key(prefix: &str, length: usize) -> String {
    format!("{prefix}{}", noise(length))
}

fn key_block(edge: &str) -> String {
    format!("-----{edge} RSA PRIVATE {}-----", "KEY")
}

/// For each rule: its kind, the text before the secret, the secret and the text after it.
fn samples() -> Vec<(&'static str, &'static str, String, &'static str)> {
    let bare = [
        ("aws-access-key", key("AKIA", 16).to_uppercase()),
        ("github-token", key("ghp_", 36)),
        ("github-token", key("github_pat_", 82)),
        ("gitlab-token", key("glpat-", 20)),
        ("anthropic-key", key("sk-ant-api03-", 95)),
        ("openrouter-key", key("sk-or-v1-", 64)),
        ("openai-key", key("sk-", 48)),
        ("openai-key", key("sk-proj-", 120)),
        ("google-api-key", key("AIza", 35)),
        ("google-oauth", key("GOCSPX-", 28)),
        ("slack-token", key("xoxb-1234-", 24)),
        ("stripe-key", key("sk_live_", 24)),
        ("npm-token", key("npm_", 36)),
        ("pypi-token", key("pypi-AgE", 60)),
        ("hugging-face-token", key("hf_", 34)),
        ("docker-token", key("dckr_pat_", 27)),
        ("digitalocean-token", key("dop_v1_", 64)),
        ("shopify-token", key("shpat_", 32)),
        ("sendgrid-key", key("SG.", 22) + &key(".", 43)),
        ("vault-token", key("hvs.", 90)),
        ("age-key", key("AGE-SECRET-KEY-1", 58)),
        ("jwt", key("eyJ", 30) + &key(".eyJ", 40) + &key(".", 43)),
        ("private-key", [key_block("BEGIN"), noise(64), noise(5), key_block("END")].join("\n")),
        ("private-key", [key_block("BEGIN"), noise(64), key_block("END")].join("\\n")),
        ("private-key", [key_block("BEGIN"), noise(64), noise(64)].join("\r\n")),
    ];
    let placed = [
        ("slack-webhook", "https://hooks.slack.com/services/", key("T01/B02/", 24), ""),
        ("url-credentials", "postgres://app:", "hunter2".into(), "@db.example/shop"),
        ("url-credentials", "redis://:", key("p@", 9), "@cache:6379"),
        ("authorization-header", "Authorization: Bearer ", noise(32), "."),
        ("authorization-header", "'Authorization': 'Basic ", noise(22) + "==", "'"),
        ("password-assignment", "DB_PASSWORD=", noise(12), "\n"),
        ("password-assignment", r#"{\"dbPassword\": \""#, key("&", 9), r#"\"}"#),
        ("password-assignment", "비밀번호: ", noise(10), "입니다"),
        ("password-assignment", "**Password:** `", noise(10), "`"),
        ("key-assignment", "const API_KEY: &str = \"", "9f8a".repeat(8), "\";"),
        ("key-assignment", "aws_secret_access_key = ", noise(20) + &key("/", 19), ""),
        ("key-assignment", "config['client_secret'] = '", noise(24), "'"),
        ("key-assignment", "/hook?token=", noise(24), "&page=2"),
        ("github-token", "token = \"", key("ghp_", 36), "\""),
        ("github-token", r"line\n", key("ghp_", 36), ""),
        ("github-token", "next%3D", key("ghp_", 36), ""),
    ];
    bare.into_iter().map(|(kind, secret)| (kind, "키는", secret, " is it")).chain(placed).collect()
}

/// DS-46.
#[test]
fn each_kind_is_named_and_only_the_secret_is_masked() {
    for (kind, before, secret, after) in samples() {
        let text = format!("{before}{secret}{after}");
        assert_eq!(kinds(&text), [kind], "{text}");
        assert_eq!(mask(&text), format!("{before}[secret: {kind}]{after}"));
    }
}

#[test]
fn every_rule_has_a_sample() {
    let samples = samples();
    for rule in RULES {
        assert!(samples.iter().any(|(kind, ..)| *kind == rule.kind), "{}", rule.kind);
    }
}

#[test]
fn ids_placeholders_and_ordinary_code_pass() {
    let digest = "9f86d081884c7d65".repeat(4);
    let texts = [
        &format!("contentDigest: sha256:{digest}, commit {}", &digest[..40]),
        &format!("token: sha256:{digest}"),
        &format!("token_digest = \"{digest}\", cache_key = \"{digest}\""),
        "idempotency token: 550e8400-e29b-41d4-a716-446655440000",
        "The token expires; the password is then reset. Secret: none. 토큰과 비밀번호: 환경변수로",
        "sourceKey: discussion:shop:main:limits/revision-001",
        "let token = next_token();",
        "let token = b64u8x2::from_utf8_v2(raw);",
        "password = os.environ[\"X\"]",
        "password = md5x2Hex(input)",
        "token: Base64UrlEncodedString, secret = oauth2ClientSecretV2",
        "password: ${DB_PASSWORD_2}, api_key = \"<your-api-key>\", PASSWORD=$S3_K8S_PW",
        "password = \"changeme\", max_tokens = 4096, tests pass: 2026-01-02",
        "private_key = \"./k8s/x509v3.pem\"",
        "Authorization: Bearer $TOKEN, or Bearer authentication-scheme-name",
        "postgres://user:password@localhost and https://ci:${TOKEN}@example.org and ftp://a:***@b",
        "http://localhost:8080?mail=a@example.org ssh://git@example.org:22/a http://[::1]:80/@me",
        "sk-learn-compatible-estimator-interface, task-0123456789abcdefghijklmn",
        &format!("ghp_{} or sk-ant-your-key-goes-right-here-please", "x".repeat(36)),
        &format!("if pem.starts_with(\"{}\") {{", key_block("BEGIN")),
        "-----BEGIN PUBLIC KEY-----",
        "",
    ];
    for text in texts {
        assert!(matches!(mask(text), Cow::Borrowed(_)), "{text}: {:?}", kinds(text));
    }
}

#[test]
fn kinds_come_once_each_in_order_of_appearance() {
    let text = [key("npm_", 36), key("ghp_", 36), key("npm_", 40)].join(" ");
    assert_eq!(kinds(&text), ["npm-token", "github-token"]);
}

#[test]
fn masked_text_is_clean_however_the_secrets_touch() {
    let samples = samples();
    for (_, before, first, after) in &samples {
        for (_, between, second, _) in &samples {
            let text = format!("{before}{first}/{between}{second}{after}");
            assert_eq!(kinds(&mask(&text)), [""; 0], "{text}");
        }
    }
}
