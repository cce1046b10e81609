//! Finds secrets by where they stand: in addresses, headers and SQL.

use std::ops::Range;

use super::judge::{is_like_a_password, is_stand_in};
use super::look::Look;
use super::names::{Kind, classify, is_listed, words};
use super::pattern::{Pattern, Searched};
use super::value::{self, line_before};

/// Whatever stands in these places is a secret.
static CERTAIN: [Pattern; 19] = [
    // Digits and a slash after the colon are a port and a path.
    Pattern::new(
        &["@"],
        r#"[A-Za-z0-9]:\\?/\\?/[^ \t\n/:"']*:([0-9]*[^ \t\n"0-9/](?:[^ \t\n"]*[^ \t\n"/])?|[0-9]+)@[A-Za-z0-9\[_/$]"#,
    ),
    Pattern::new(
        &[
            "sql://",
            "postgres://",
            "redis://",
            "rediss://",
            "amqp://",
            "amqps://",
            "mongodb://",
            "srv://",
        ],
        r#"(?:sql|postgres|rediss?|amqps?|mongodb|srv)://[^ \t\n/:"']*:([0-9]*/[^ \t\n"'?]*)@"#,
    ),
    Pattern::new(&["%3A%2F%2F"], r"%3A%2F%2F[A-Za-z0-9_.-]*%3A([^ \t\n&]+)%40"),
    Pattern::new(
        &["jdbc:oracle", "sqlplus", "expdp", "impdp"],
        r#"(?:jdbc:oracle:[a-z]+:|(?:sqlplus|expdp|impdp)["', ]+(?:-[A-Za-z]+["', ]+)*)[A-Za-z0-9_]+/([^ \t\n@']+)"#,
    ),
    Pattern::new(&["@tcp(", "@unix("], r"[A-Za-z0-9_]:([^ \t\n:]+)@(?:tcp|unix)\("),
    Pattern::new(&["Bearer "], r#"["'`]Bearer ([A-Za-z0-9._~+/=-]+)["'`\\]"#),
    Pattern::new(
        &["ookie", "OOKIE"],
        r#"(?i)cookie\\?["']?[:,=] *[\[b]?\\?["']?([A-Za-z0-9_.-]+=[^\n"']+)"#,
    ),
    Pattern::new(
        &["IDENTIFIED", "identified", " PASSWORD '"],
        r#"(?:(?i:identified (?:with [a-z0-9_]+ )?by)| PASSWORD) +\\?["']([^"'\\\n]+)"#,
    ),
    Pattern::new(&["machine "], r"machine [^ \n]+\s+login [^ \n]+\s+password ([^ \n]+)"),
    // A password on a command's standard input.
    Pattern::new(
        &["-stdin", "sudo -S", "chpasswd", "--with-token"],
        r#"\b(?:echo|printf) (?:-n )?["']?([^ \n"']+)["']? *\|[^|\n]*(?:-stdin|sudo -S|chpasswd|--with-token)"#,
    ),
    Pattern::new(&["SecureString"], r#"-SecureString (?:-String )?["']([^"'\n]+)"#),
    // A field of a multipart form.
    Pattern::new(
        &["form-data"],
        r#"form-data; name=\\?"[A-Za-z_]*(?i:password|secret|token|api_?key)\\?"(?:\r?\n|\\r\\n){2}([^\r\n\\]+)"#,
    ),
    // A call that takes an address, a user and a password.
    Pattern::new(
        &["mysql:", "pgsql:", "sqlsrv:", "jdbc:"],
        r#"\(["'](?:mysql|pgsql|sqlsrv|jdbc):[^"'\n]*["'], *["'][^"'\n]*["'], *["']([^"'\n]+)"#,
    ),
    Pattern::new(&["signtool"], r#"signtool[^\n]* /p +"?([^ \n"]+)"#),
    // A validator's complaint, which repeats its input.
    Pattern::new(
        &["rejected value"],
        r"(?i:password|secret|token)': rejected value \[([^\n]*?)\];",
    ),
    Pattern::new(&["'AUTH'"], r"'AUTH',? (?:'[^'\n]*',? )?'([^'\n]+)"),
    Pattern::new(
        &["mysqli"],
        r#"mysqli(?:_connect|->__construct)?\((?:["'][^"'\n]*["'], *){2}["']([^"'\n]+)"#,
    ),
    // An entry of a property list.
    Pattern::new(&["</key>"], r"(?i:password|secret|token|api_?key)</key>\s*<string>([^<\n]+)"),
    // Redis's command, as its clients print it.
    Pattern::new(
        &["args"],
        r#"(?i)["']auth["'],\s*args["']?: *\[\s*(?:["'][^"'\n]*["'],\s*)?["']([^"'\n]+)"#,
    ),
];

/// What stands in these places is a secret if it is no plain word or name.
static LIKELY: [Pattern; 7] = [
    Pattern::new(&["@"], r"[A-Za-z0-9]://([A-Za-z0-9_-]{8,})(?::[^ \t\n@/]*)?@"),
    Pattern::new(
        &["@"],
        r#"(?:^|[ \t\n"'=])[A-Za-z][A-Za-z0-9_.-]*:([^ \t\n"'@:/]+)@[A-Za-z0-9][A-Za-z0-9.-]+(?::[0-9]|[ \n"'/]|$)"#,
    ),
    Pattern::new(&["Basic "], r"\bBasic ([A-Za-z0-9+/]{8,})"),
    Pattern::new(&["AUTH "], r"\bAUTH (?:(?:PLAIN|LOGIN|[a-z]+) )?([^ \t\n\\]+)"),
    Pattern::new(&["header value"], r#"header value:? b?["'] *([^ \n"'\\]+)"#),
    Pattern::new(
        &[" valid ", " invalid "],
        r#"(?i)([^ \t\n"'`]+)["'`]? is (?:not a valid|an invalid) (?:[a-z]+ )?(?:password|token|secret|api key)"#,
    ),
    Pattern::new(
        &["ogin", "redentials", "uthenticat"],
        r#"(?i)(?:login|credentials|authenticat[a-z]+)(?: [a-z]+){0,3}:? ["']?[a-z][a-z0-9_.@-]*(?::| ?/ ?)([^ \t\n"',/:]+)(?:[ \t\n"',]|$)"#,
    ),
];

/// What stands in these places is a secret if it is long and random.
static POSSIBLE: [Pattern; 2] = [
    Pattern::new(
        &["://"],
        r"://[^ \t\n/]+(?:/[a-z]+)?/(?:v[0-9]|(?:web)?hooks?|trigger|reset|verify)/([A-Za-z0-9_-]{20,})",
    ),
    Pattern::new(&["?"], r#"[?&](?i:app_?id|code|[a-z]{1,2})=([A-Za-z0-9%._~+/-]{16,})"#),
];

static SQL_COLUMNS: Pattern =
    Pattern::new(&["INSERT", "insert"], r"(?i)insert into [^ (]+ *\(([^()]+)\)\s*values");
static SQL_ROWS: Pattern = Pattern::new(
    &["INSERT", "insert", "UPDATE", "SELECT"],
    r"(?i)(?:values|parameters:|params:|bindings:)\s*\[?([\[(])",
);

pub(super) fn find(searched: &Searched, secrets: &mut Vec<Range<usize>>) {
    let text = searched.text;
    let mut add = |patterns: &[Pattern], is_secret: fn(&str) -> bool| {
        let found = patterns.iter().flat_map(|pattern| pattern.find(searched));
        secrets.extend(found.filter(|range| is_secret(&text[range.clone()])));
    };
    add(&CERTAIN, |value| !is_stand_in(value));
    add(&LIKELY, is_like_a_password);
    add(&POSSIBLE, |value| Look::of(value) == Look::Random);
    find_in_sql(searched, secrets);
}

/// The values that a statement gives to a secret's column.
fn find_in_sql(searched: &Searched, secrets: &mut Vec<Range<usize>>) {
    let text = searched.text;
    let is_secret_column = |column: &str| classify(column).is_some_and(|kind| kind >= Kind::Token);
    let column_lists = SQL_COLUMNS.find(searched);
    for row in SQL_ROWS.find(searched) {
        let values = value::items(text, row.start);
        let earlier = column_lists.partition_point(|columns| columns.end < row.start);
        let columns = column_lists[..earlier].last().map_or("", |columns| &text[columns.clone()]);
        let columns: Vec<&str> = columns.split(',').collect();
        // Without a list of columns, any value may belong to the one that the statement names.
        let statement = [
            line_before(text, row.start),
            line_before(text, text[..row.start].rfind('\n').unwrap_or(0)),
        ];
        let names_a_secret = statement
            .iter()
            .flat_map(|line| words(line))
            .any(|word| is_listed("password token secret", word));
        for (index, value) in values.iter().enumerate().filter(|(_, value)| value.is_quoted) {
            let content = &text[value.range.clone()];
            let is_secret = match columns.len() == values.len() && earlier > 0 {
                true => is_secret_column(columns[index]) && !is_stand_in(content),
                false => names_a_secret && is_like_a_password(content),
            };
            secrets.extend(is_secret.then(|| value.range.clone()));
        }
    }
}
