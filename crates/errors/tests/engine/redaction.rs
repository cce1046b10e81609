//! Secrets never reach a card. Key-shaped values are assembled here, so that no scanner of
//! repositories mistakes them for real ones.

use dshlens_errors::{Exit, Secrets, redact, redact_known_keys};

use crate::{run, traceback};

const SECRET: &str = "Zq7xPlanted0Zq7xPlanted0Zq7xPlanted0";

const SPELLINGS: &[&str] = &[
    "Authorization: Bearer §",
    r#"{"authorization":"Basic §"}"#,
    "headers={'Authorization': 'Token §'}",
    "sent bearer §",
    "Cookie: theme=dark; sid=§",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§",
    "postgres://shop:§@db:5432/shop",
    "redis://:§@cache",
    "mongodb+srv://u:p@ss/§@cluster.example",
    "https://§@git.example/shop.git",
    "jdbc:mysql://db/shop?user=a&password=§&ssl=1",
    "jdbc:oracle:thin:shop/§@db",
    "shop:§@tcp(db:3306)/shop",
    "Server=db;Pwd=§;",
    "GET /maps?key=§",
    "sk-§",
    "sk_live_§",
    "ghp_§",
    "github_pat_§",
    "xoxb-§",
    "npm_§",
    "AKIA§",
    "AIza§",
    "DB_PASSWORD=§",
    "export AWS_SECRET_ACCESS_KEY=\"a b §\"",
    "STRIPE_KEY=§",
    "//registry.example/:_authToken=§",
    r#"{"client_secret": "a \" §"}"#,
    r#"{\"apiKey\":\"§\"}"#,
    "{ accessToken: '§' }",
    "password = '§'",
    "spring.datasource.password: §",
    "x-api-key: §",
    "login --password §",
    "curl -u admin:§ host",
    "mysql -u root -p§",
    "密码错误 password=§",
    "密码：§",
    "密码：§错误",
    "key=§",
    "key: §",
    r#"{"key": "§"}"#,
    "{'pass': '§'}",
    r#"{"pwd":"§"}"#,
    "stripe_key: §",
    "maps-key=§",
    r#"{"stripeKey":"§"}"#,
    r#"{"secretValue": "§"}"#,
    r#"{"passwords": ["§"]}"#,
    "PASSWORD_PROD=§",
    "DB_PASSWORD=a&§",
    "https://§:x-oauth-basic@git.example",
    "<password>§</password>",
    "in\n  password: |\n    §\n    §",
    r#"{"tokens": "§"}"#,
    r#"{"tokens": ["§", "§"]}"#,
    r#"{"passwords": ["a", "§"]}"#,
    "api_keys: ['§', '§']",
    "ACCESS_TOKENS=§,§",
    "password=a&§",
    "login --password=a&§",
    "password=a'§",
    "bad password: a;§",
    "sort_key=id,password=§",
    "token=null;password=§",
    "Authorization: Bot §",
    "Authorization: AWS4-HMAC-SHA256 SignedHeaders=host, Signature=§",
    "dbPass: '§'",
    r#""DB_PASSWORD_PROD": "§""#,
    "API_KEY_2=§",
    "{'password': u'§'}",
    r#"const apiKey: string = "§";"#,
    r#"Config { password: Some("§") }"#,
    "password=SecretStr('§')",
    r#"{\\\"password\\\":\\\"§\\\"}"#,
    "&quot;password&quot;:&quot;§&quot;",
    "next=password%3D§%26a",
    r#"source.setPassword("§")"#,
    r#"os.getenv("SECRET_KEY", "§")"#,
    r#"{"name":"DB_PASSWORD","value":"§"}"#,
    r#"<property name="password" value="§"/>"#,
    "<db.password>§</db.password>",
    "ENV API_TOKEN §",
    "redis-cli -h cache -a § ping",
    "docker login -u a -p §",
    "CREATE USER a IDENTIFIED BY '§'",
    "postgres://u:§@/shop?host=/run",
    "postgres://u:12/§@db/shop",
    r"https:\/\/u:§@host\/a",
    r#""auth": "§""#,
    "auth=('shop', '§')",
    "https://chat.example/api/webhooks/12/§",
    "Incorrect API key provided: §",
    r#"token "§" has expired"#,
    "password: ${DB_PASSWORD:§}",
    "in\n  tokens:\n    - §\n    - §",
    "in\n  token:\n    §",
    "in\n  - name: DB_PASSWORD\n    value: §",
];

#[test]
fn no_spelling_of_a_secret_reaches_any_form_of_a_card() {
    for spelling in SPELLINGS {
        let text = spelling.replace('§', SECRET);
        let log = traceback("a.py", 1, &format!("ValueError: {text}"));
        let board = run(&format!("./job {text}"), log, Exit::Code(1));
        for form in [board.to_json(), board.to_markdown(), board.cards()[0].to_record()] {
            assert!(!form.contains("Planted") && form.contains("[REDACTED]"), "{spelling}: {form}");
        }
    }
}

#[test]
fn every_field_of_a_card_is_redacted() {
    let key = format!("ghp_{SECRET}");
    let log = [
        format!("FAIL: test_login ({key})\n------\n"),
        traceback(&format!("/srv/{key}/a.py"), 1, &format!("{key}.Error: root")),
        "\nThe above exception was the direct cause of the following exception:\n\n".into(),
        traceback("b.py", 2, &format!("OSError: {key}")),
    ];
    let log: String = log.concat().lines().map(|line| format!("{key} | {line}\n")).collect();
    let mut board = run("", log, Exit::Unknown);
    board.set_diagnosis(board.cards()[0].fingerprint, &key, crate::START).unwrap();
    let card = serde_json::to_value(&board.cards()[0]).unwrap();
    for field in ["root_cause", "chain", "location", "test", "service", "context", "diagnosis"] {
        let text = card[field].to_string();
        assert!(text.contains("[REDACTED]") && !text.contains("Planted"), "{field}: {text}");
    }
}

#[test]
fn short_secrets_go_too_and_their_surroundings_stay() {
    assert_eq!(redact("amqp://guest:hunter2@mq:5672/"), "amqp://guest:[REDACTED]@mq:5672/");
    assert_eq!(redact(r#"{"token":"x1","n":2}"#), r#"{"token":"[REDACTED]","n":2}"#);
    assert_eq!(redact("Authorization: Bearer abc sent"), "Authorization: Bearer [REDACTED] sent");
    assert_eq!(redact("header b'Bearer abc'"), "header b'Bearer [REDACTED]'");
    assert_eq!(redact("password=a&b user=c"), "password=[REDACTED] user=c");
    assert_eq!(redact("/login?password=a&next=b"), "/login?password=[REDACTED]&next=b");
    assert!(!redact(&format!("{}password=abc", "sort_key=id,".repeat(50))).contains("abc"));
    assert_eq!(
        redact("db:\n  password: two words\n  port: 1"),
        "db:\n  password: [REDACTED]\n  port: 1"
    );
}

#[test]
fn a_private_key_goes_whole_even_when_cut() {
    let body = format!("{}\n", &SECRET.repeat(2)[..64]).repeat(3) + "Planted==\n";
    let marker = |edge: &str| format!("-----{edge} RSA PRIVATE KEY-----\n");
    let (begin, end) = (marker("BEGIN"), marker("END"));
    for key in [format!("{begin}{body}{end}"), format!("{begin}{body}"), format!("{body}{end}")] {
        let json = run("./job", format!("cannot load\n{key}"), Exit::Code(1)).to_json();
        assert!(!json.contains("Planted"), "{json}");
    }
}

#[test]
fn neither_shortening_nor_colour_lets_a_secret_through() {
    for padding in (270..300).chain(970..1000) {
        let text = format!("E: {} pg://u:\x1b[1m{SECRET}\x1b[0m@db", "x".repeat(padding));
        assert!(!run("", traceback("a.py", 1, &text), Exit::Unknown).to_json().contains("Zq7"));
    }
}

#[test]
fn ordinary_messages_stay_readable() {
    for text in [
        "SyntaxError: Unexpected token: '}'",
        "Unexpected token '<', \"<html>\" is not valid JSON",
        "KeyError: 'API_KEY'",
        "Access denied for user 'root'@'localhost' (using password: YES)",
        "password authentication failed for user \"shop\"",
        "type '{ token: string; }' is not assignable",
        "missing bearer token",
        "duplicate key: email",
        "primary_key=True, cacheKey: 'orders'",
        "TOKEN_URL=https://login.example/ max_tokens: 4096",
        "ssh://git@git.example/shop.git",
        "http://localhost:5173/@vite/client",
        "file:///app/node_modules/@scope/pkg/index.js",
        "src/auth/token.ts:12:3",
        "use crate::token::Kind",
        "invalid token: signature has expired",
        "assert token == expected",
        "the trait bound `Token: Debug` is not satisfied",
        "token = load_token(path)",
        r#"{"tokens": 4096, "max_tokens": "4096"}"#,
        r#"{"tokens": ["the", "cat"]}"#,
        "tests/test_auth.py::test_token: AssertionError",
        "cannot get token: connection refused",
        "refresh token: oauth2: cannot fetch token: 401 Unauthorized",
        "error reading secret: permission denied",
        "Missing required secret: STRIPE_SECRET",
        "cryptography.fernet.InvalidToken: Signature has expired",
        "{'password': ['This field is required.']}",
        "def login(password: Optional[str] = None)",
        "login(user=user, password=password)",
        "const token = await getToken();",
        "secret: process.env.JWT_SECRET,",
        "password: ${DB_PASSWORD}",
        "fn check(token: &Token, secret: Vec<u8>)",
        "http://localhost:3000/users/ada@example.com",
        "violates constraint pk_users_organisation1234567890",
        "docker run -u node:node shop",
        "--token is required",
        "task-abcdefghijklmnopqrstuvwxyz",
        "--- PASS: TestRecover/panic:_nil_map (0.00s)",
        "mkdir -p $HOME/src/github.com/shop2",
        "export GITHUB_TOKEN=[secure]",
        "System.Web, Version=4.0.0.0, PublicKeyToken=b77a5c561934e089",
    ] {
        assert_eq!(redact(text), text);
    }
}

/// The lines of every file in `tests/redaction`, whose README gives the marks.
fn labelled_texts() -> Vec<String> {
    let files = [
        include_str!("../redaction/addresses-and-commands.txt"),
        include_str!("../redaction/clients-and-tools.txt"),
        include_str!("../redaction/dumps-and-settings.txt"),
        include_str!("../redaction/services-and-runtimes.txt"),
        include_str!("../redaction/source-and-scripts.txt"),
    ];
    let filled = (files.concat())
        .replace("<KEY>", "Zq8vT3mKp9Lw2Xr7Bn4d")
        .replace("<HEX>", &"9f8e7d6c5b4a3928".repeat(2))
        .replace("<PASSWORD>", "hunter2pw");
    filled.lines().filter(|line| !line.is_empty()).map(|line| line.replace('⏎', "\n")).collect()
}

#[test]
fn labelled_secrets_go_from_cards_and_labelled_causes_stay() {
    let texts = labelled_texts();
    let mut surprises = Vec::new();
    for line in &texts {
        let marked = line.trim_start_matches("MISSED ");
        let secrets: Vec<&str> = marked.split(['⟦', '⟧']).skip(1).step_by(2).collect();
        let exception = format!("RuntimeError: {}", marked.replace(['⟦', '⟧'], ""));
        let board = run("", traceback("a.py", 1, &exception), Exit::Code(1));
        let card = &board.cards()[0];
        let shown = format!("{}\n{}", card.root_cause.message, card.context.join("\n"));
        let is_right = if secrets.is_empty() {
            !shown.contains("[REDACTED]")
        } else {
            secrets.iter().all(|secret| !shown.contains(secret))
        };
        if is_right == line.starts_with("MISSED ") {
            surprises.push(format!("{line}\n{shown}"));
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n\n"));
}

#[test]
fn errors_that_differ_in_a_key_stay_apart() {
    let keys = ["checkout_submit_button", "profile_delete_account", "s3_bucket"];
    let log = keys.map(|key| traceback("a.py", 1, &format!("LookupError: missing key: {key}")));
    let board = run("", log.concat(), Exit::Code(1));
    let mut titles: Vec<String> = board.cards().iter().map(|card| card.title()).collect();
    titles.sort();
    assert_eq!(titles, keys.map(|key| format!("LookupError: missing key: {key}")));
}

#[test]
fn the_values_of_secret_variables_go_in_every_spelling() {
    let secrets = Secrets::from_env([
        ("SMTP_PASSWORD", "open \"sesame\""),
        ("DATABASE_URL", "postgres://shop:marzipan@db/shop"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("PWD", "/A/B/C/DEFGHIJKLMNOP"),
        ("TOKEN_FILE", "token.txt"),
    ]);
    for secret in ["open \"sesame\"", "open \\\"sesame\\\"", "open%20%22sesame%22", "marzipan"] {
        assert_eq!(secrets.redact(&format!("sent {secret} to db")), "sent [REDACTED] to db");
    }
    let cause = "postgres cannot read token.txt in /A/B/C/DEFGHIJKLMNOP";
    assert_eq!(secrets.redact(cause), cause);
}

#[test]
fn a_prompt_loses_known_keys_and_nothing_else() {
    let prompt = format!("set password: hunter2 and use sk-{SECRET} for it");
    assert_eq!(redact_known_keys(&prompt), "set password: hunter2 and use [REDACTED] for it");
}

#[test]
fn damaged_texts_cause_no_panic() {
    const PIECES: &[&str] = &["\"", "'", "\\", ",", ":", "=", "[", "(", "<", "\n", "密", "é", "“"];
    let mut random = fastrand::Rng::with_seed(1);
    for text in labelled_texts() {
        let mut text = text.replace(['⟦', '⟧'], "");
        for _ in 0..5 {
            let at = text.floor_char_boundary(random.usize(..text.len()));
            text.insert_str(at, random.choice(PIECES).unwrap());
            redact(&text);
            redact(&text[..at]);
        }
    }
}
