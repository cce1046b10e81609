//! The spellings of a secret.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// How much a rule's match says about its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Proof {
    /// Its shape or its place gives it away.
    Shape,
    /// It has a secret's name, as source code and complaints about a secret do too.
    Name,
    /// Its name may mean something else, so it must also look like a secret.
    Hint,
}

/// A rule masks its last group that matched, or its whole match if it has no group.
pub(super) struct Rule {
    source: String,
    /// Compiling every rule costs more than scanning most logs does.
    compiled: OnceLock<Regex>,
    /// Whether it can only match text that has one of [`names`].
    pub(super) needs_name: bool,
    pub(super) proof: Proof,
    /// Whether the value is a list, whose items are judged one by one.
    pub(super) is_list: bool,
}

impl Rule {
    pub(super) fn pattern(&self) -> &Regex {
        self.compiled.get_or_init(|| compile(&self.source))
    }
}

/// Patterns over bytes are much smaller, and keep the fast engines usable on Chinese text.
fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the rules are constants")
}

/// Finds a secret's name where a value may follow it.
pub(super) fn names() -> Regex {
    compile(&format!(r#"(?:{NAME}|{LOOSE_NAME})(?:[\\"'&\]:=>(\n]|：|[ \t]+[:=])"#))
}

/// Text with none of these, and no long word, matches no rule.
pub(super) const HINTS: &str = "pass pwd secret token credential key auth session bearer cookie \
    eyj @ sig -u mysql mariadb redis- login identified slack 密 令牌";

/// The end of a name whose value is a secret. A bare `key` has a rule of its own: it names far
/// more map keys and database keys than credentials.
const NAME: &str = r"(?i:(?:pass(?:word|wd|phrase|code)|secret)(?:s|[_-]?(?:value|hash|confirm(?:ation)?|[0-9]+))?|[_.-]pwd|(?:[_.-]|db)pass|token(?:[_-]?(?:value|[0-9]+))?|[a-z0-9][_-]key|credentials?|(?:api|access|secret|private|signing|encryption|master|license|account|auth|app|client|session|subscription|ssh)[_.-]?key(?:[_.-]?(?:id|base|[0-9]+))?|_auth|session[_-]?id)|[a-z0-9](?:Key|Pass|Pwd)|(?:PASSWORD|SECRET|TOKEN|(?:API|ACCESS|PRIVATE)_?KEY)_[A-Z0-9_]+|\b(?:KEY|PASS|pwd)|密码|密钥|令牌";

/// The end of a name that a lexer, a map or a language model uses too.
const LOOSE_NAME: &str = r"(?i:tokens|(?:api|access|secret|private|signing|encryption|license|auth|app|ssh)[_.-]?keys|\bauth)";

/// A value in quotes, which are escaped when the text is itself inside a string or a page.
const QUOTED: &str = r#"\\+"(?:[^\\\n]|\\[^"\\\n])*(?:\\+")?|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|&quot;[^&\n]*(?:&quot;)?"#;

/// The quote that closes a name, and the sign that gives it a value.
const IS: &str = r#"(?:\\*["']|&quot;)?\]?[ \t]*(?:=>|:=|[:=])[ \t]*"#;

pub(super) const SHAPES: &[&str] = &[
    r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z0-9 ]*-----|\z)",
    r"(?m)^[ \t]*([A-Za-z0-9+/]+={0,2})\n[ \t]*-----END [A-Z0-9 ]*PRIVATE KEY",
    // The body of a key whose first line was cut off.
    r"(?m)^(?:[ \t+>|E-]*[ \t])?([A-Za-z0-9+/]{64,76}={0,2})$",
    r"eyJ[A-Za-z0-9_-]{6,}\.[A-Za-z0-9_-]{2,}(?:\.[A-Za-z0-9_-]*)?",
    r"\b(?:sk|pk|rk)[-_](?:live|test|proj|ant)[-_][A-Za-z0-9_-]{10,}",
    r"\bsk[-_][A-Za-z0-9_-]*[A-Za-z0-9]{16}[A-Za-z0-9_-]*|\b[pr]k[-_][A-Za-z0-9]{16}[A-Za-z0-9_-]*",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|whsec_|pypi-Ag|dop_v1_|shpat_|ya29\.|GOCSPX-)[A-Za-z0-9_-]{10,}",
    r"\b(?:(?:npm|hf|gsk)_[A-Za-z0-9]{30,}|(?:AKIA|ASIA|LTAI)[A-Za-z0-9]{12,}|AIza[A-Za-z0-9_-]{30,}|SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,})",
    r"(?:hooks\.slack\.com/services/|/api/webhooks/[0-9]+/|/bot[0-9]{6,}:)([A-Za-z0-9/_-]{16,})",
];

const IN_ADDRESSES: &[&str] = &[
    // Digits and a slash after the colon are a port and a path.
    r#"[A-Za-z0-9]:\\?/\\?/[^ \t\n/:"']*:([0-9]*[^ \t\n"0-9/](?:[^ \t\n"]*[^ \t\n"/])?|[0-9]+)@[A-Za-z0-9\[_/$]"#,
    r"[A-Za-z0-9]://([A-Za-z0-9_-]{16,}|[A-Za-z]+[0-9][A-Za-z0-9_-]{6,})(?::(?:\[REDACTED\])?)?@",
    r#"(?:sql|postgres|rediss?|amqps?|mongodb|srv)://[^ \t\n/:"']*:([0-9]*/[^ \t\n"'?]*)@"#,
    r"jdbc:oracle:[a-z]+:[A-Za-z0-9_]+/([^ \t\n@]+)@",
    r"[A-Za-z0-9_]:([^ \t\n@:]+)@(?:tcp|unix)\(",
    r#"(?i)[?&](?:key|sig|signature|x-amz-signature|auth)=([^ \t\n&"']+)"#,
    r#"(?i)(?:password|secret|token|api_?key)%3D((?:[^ \t\n&"'%]|%[013-9a-f].|%2[^6])+)"#,
];

const IN_HEADERS: &[&str] = &[
    r#"(?i)authorization\\*["']?[ \t]*(?:=>|[:=,])[ \t]*[\[b]?\\*["'`]?(?:bearer|basic|token|digest|negotiate|api-?key|bot) +([^ \t\n"'`\\,;)\]]+)"#,
    r#"(?i)authorization\\*["']?[ \t]*(?:=>|[:=])[ \t]*\[?\\*["']?([A-Za-z0-9._~+/=:-]{6,})"#,
    r"(?i)bearer +([A-Za-z._~+/=-]*[0-9_][A-Za-z0-9._~+/=-]{3,}|[A-Za-z0-9._~+/=-]{16,})",
    r#"["'`]Bearer ([A-Za-z0-9._~+/=-]+)["'`\\]"#,
    r"\bSignature=([A-Za-z0-9+/=%]{16,})",
    r#"(?i)cookie\\?["']?: *\[?\\?["']?([A-Za-z0-9_.-]+=[^\n"']+)"#,
];

const IN_COMMANDS: &[&str] = &[
    r#"\b(?:curl|https?) (?:[^\n|;]* )?(?:-u|--user)[ =]?["']?[^ \t\n:]+:([^ \t\n"']+)"#,
    r#" (?:-u|--user)[ =]["']?[^ \t\n:]+:([^ \t\n"']*[A-Za-z][0-9][^ \t\n"']*)"#,
    r"\b(?:mysql|mysqldump|mariadb) (?:[^\n|;&]* )?-p([^ \t\n]+)",
    r#"\b(?:redis-cli (?:[^\n|;&]* )?-a|sshpass -p|(?:docker|podman) login (?:[^\n|;&]* )?-p) *("[^"\n]*"|'[^'\n]*'|[^ \t\n]+)"#,
    r"(?:(?i:identified by|with password)| PASSWORD) +('[^'\n]*')",
];

/// Order matters: a rule for a whole value comes before one that would take only its first word.
pub(super) fn all() -> Vec<Rule> {
    let list = r#"[\[(]((?:[ \t\n]*\\*["'][^\n"']*["'],?)+)"#;
    let dashed = r"\n((?:[ \t]*- +[^ \t\n:]+(?:\n|$))+)";
    let lists = [
        (Proof::Name, format!(r#"(?:{NAME}|\bauth){IS}{list}"#)),
        (Proof::Name, format!("(?:{NAME}):{dashed}")),
        (Proof::Hint, format!("{LOOSE_NAME}{IS}{list}")),
        (Proof::Hint, format!("{LOOSE_NAME}:{dashed}")),
    ];
    let named = [
        r#"(?:\bKEY|\bPASS|\bPwd|\bpwd)=([^ \t\n;&"']+)"#.to_owned(),
        r#"(?i)(?:^|[^A-Za-z0-9_])(?:key|pass)\\?["']?[ \t]*[:=][ \t]*\\?["']?([A-Za-z0-9_+/=!@#$%^*-]{16,}|[A-Za-z_+/!@#$%^*-]+[0-9][A-Za-z0-9_+/=!@#$%^*-]{3,}|[A-Za-z]{6,}[0-9]+|[0-9]+[A-Za-z][A-Za-z0-9_+/=-]{5,})"#.to_owned(),
        format!(r"<[A-Za-z0-9_.:-]*(?:{NAME})>([^<\n]+)</"),
        format!(r"(?:{NAME})：([!-~]+)"),
        format!(r#"(?:--[a-z-]*(?:password|secret|token|(?:api|access|secret)-key)|--pass| -password|\b(?:ENV|ARG) [A-Z0-9_]*(?:PASSWORD|SECRET|TOKEN|_KEY)) +({QUOTED}|[^ \t\n-][^ \t\n]*)"#),
        // A YAML value runs to the end of its line.
        format!(r#"(?m)^[ \t-]*[a-z0-9_.-]*(?:{NAME}): +([^ \t\n"'{{\[|>&][^\n"']*)$"#),
        // Or it stands on the next lines, as it does after a name in a Kubernetes manifest.
        format!(r"(?m)(?:{NAME}):(?: +[|>][+-]?)?\n[ \t]*([^ \t\n:]+(?:\n[ \t]*[^ \t\n:]+)*)$"),
        format!(r#"name: ["']?[A-Za-z0-9_.-]*(?:{NAME})["']?\n[ \t]*value: +([^\n]+)"#),
        format!(r#"(?:{NAME})["'](?:, *["']?value["']?: *| +value=)({QUOTED})"#),
        // A pair of arguments, a setter, and a declaration with a type.
        format!(r#"\(["'][A-Za-z0-9_.-]*(?:{NAME})["'], *({QUOTED})\)"#),
        format!(r"\b(?:set|with)[A-Za-z]*(?:{NAME})\(({QUOTED})"),
        format!(r"(?:{NAME}): *&?[A-Za-z\[\]]+ *= *({QUOTED})"),
        // In a query `&` ends the value; elsewhere it is part of it.
        format!(r#"[?&][A-Za-z0-9_.\[-]*(?:{NAME})\]?=([^ \t\n&"'=][^ \t\n&"']*)"#),
        format!(
            r#"(?:{NAME})(?:{IS}(?:[bur\[]|(?:Some|Secret[A-Za-z]*|String::from)\()?({QUOTED})|(?:\\*["'])?\]?(?:=([^ \t\n"'=](?:[^ \t\n"']|'[A-Za-z0-9])*)|(?:[ \t]*:| +=)[ \t]*((?:\$\{{|[^ \t\n,;"'{{}}:=])(?:[^ \t\n,;"'{{}}]|[,;'{{][A-Za-z0-9]+\}}?)*)))"#
        ),
    ];
    let hinted = [
        format!(r#"{LOOSE_NAME}{IS}({QUOTED}|[A-Za-z0-9][A-Za-z0-9_+/=,.-]*)"#),
        r#"(?i)\b(?:token|secret|password|api key)(?: provided:| is)?[ \t]+["']?([A-Za-z0-9_+/=-]{16,})"#.to_owned(),
    ];

    let mut rules = Vec::new();
    let mut add = |proof, is_list, pattern: &str| {
        let needs_name = pattern.contains(NAME) || pattern.contains(LOOSE_NAME);
        let (source, compiled) = (pattern.to_owned(), OnceLock::new());
        rules.push(Rule { source, compiled, needs_name, proof, is_list });
    };
    SHAPES.iter().chain(IN_ADDRESSES).for_each(|it| add(Proof::Shape, false, it));
    IN_HEADERS.iter().chain(IN_COMMANDS).for_each(|it| add(Proof::Name, false, it));
    lists.iter().for_each(|(proof, it)| add(*proof, true, it));
    named.iter().for_each(|it| add(Proof::Name, false, it));
    hinted.iter().for_each(|it| add(Proof::Hint, false, it));
    rules
}
