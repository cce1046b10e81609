//! Finds the passwords that commands take after a short flag, in a line of shell or a list of
//! arguments. Long flags are names like any other.

use std::ops::Range;

use super::judge::{is_common_word, is_like_a_password, is_stand_in};
use super::look::Look;
use super::names::is_listed;
use super::value::{self, Value, skip, skip_quote};
use crate::text::find_all;

const MAX_COMMAND_BYTES: usize = 400;

/// Each flag, and the programs or subcommands whose password follows it.
const PASSWORD_FLAGS: &[(&str, &str)] = &[
    (
        "-p",
        "login sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport twine cqlsh cypher-shell rabbitmqadmin useradd",
    ),
    ("-P", "sqlcmd bcp isql zip unzip mosquitto_pub mosquitto_sub ipmitool ssh-keygen security"),
    ("-a", "redis-cli valkey-cli redis-benchmark"),
    ("-w", "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd"),
    ("-k", "openssl nuget"),
    ("-N", "ssh-keygen"),
    ("-t", "codecov influx"),
    ("--body", "secret"),
];

/// Programs whose password is joined to `-p`. After a space comes something else.
const JOINED_TO_P: &str =
    "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z 7za rar unrar sshpass";

/// Flags that take `user:password`.
const USER_FLAGS: &str = "-u -U -a --user --proxy-user --auth --creds --src-creds --dest-creds";
const HTTP_CLIENTS: &str = "curl http https xh skopeo smbclient lftp";

/// Commands whose last plain argument is a password, and how many arguments they take.
const POSITIONAL: &[(&str, usize)] = &[
    ("add_user", 2),
    ("change_password", 2),
    ("vault login", 1),
    ("htpasswd", 3),
    ("alias set", 4),
];

pub(super) fn find(text: &str, secrets: &mut Vec<Range<usize>>) {
    let mut done = 0;
    for at in memchr::memchr_iter(b'-', text.as_bytes()) {
        if at >= done && text[..at].ends_with([' ', '\'', '"', '[']) {
            let word = value::bare(text, at, "").range;
            done = word.end;
            secrets.extend(after_flag(text, word).filter(|it| !is_stand_in(&text[it.clone()])));
        }
    }
    for (command, count) in POSITIONAL {
        for at in find_all(text, command) {
            let arguments =
                std::iter::successors(next_argument(text, at + command.len()), |last| {
                    next_argument(text, last.end)
                });
            let mut plain = arguments.take(6).filter(|it| !text[it.range.clone()].starts_with('-'));
            let password = plain.nth(count - 1).map(|it| it.range);
            secrets.extend(password.filter(|it| is_like_a_password(&text[it.clone()])));
        }
    }
}

fn after_flag(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let runs =
        |programs: &str| command_before(text, word.start).any(|word| is_listed(programs, word));
    let flag = text[word.clone()].split('=').next().unwrap_or_default();
    if flag.starts_with("-p") && runs(JOINED_TO_P) {
        let joined = value::quoted_or_bare(text, word.start + 2, "");
        if !joined.range.is_empty() && !text[joined.range.clone()].starts_with(',')
            || !runs("sshpass")
        {
            return Some(joined.range).filter(|it| !text[it.clone()].starts_with(','));
        }
    }
    let takes_user = USER_FLAGS.split(' ').any(|it| it == flag);
    let programs = PASSWORD_FLAGS.iter().find(|(it, _)| *it == flag).map(|(_, programs)| *programs);
    if !takes_user && programs.is_none() {
        return None;
    }
    let argument = match flag.len() < word.len() {
        true => value::quoted_or_bare(text, word.start + flag.len() + 1, ""),
        false => next_argument(text, word.end)?,
    };
    let content = &text[argument.range.clone()];
    if let Some((user, password)) =
        content.split_once([':', '%', ',']).filter(|_| takes_user && !runs("redis-cli"))
    {
        // `docker run --user app:app2` names a group.
        let is_secret =
            runs(HTTP_CLIENTS) || is_like_a_password(password) && !runs("docker podman");
        // A key may stand in the user's place.
        let start = if Look::of(user) == Look::Random { 0 } else { user.len() + 1 };
        return (is_secret && !password.starts_with("//"))
            .then(|| argument.range.start + start..argument.range.end);
    }
    let look = Look::of(content);
    let is_plain_argument =
        content.starts_with('-') || look == Look::Address || is_common_word(content);
    let follows_user =
        matches!(flag, "-p" | "-P") && runs("-u --user --username") && !runs("docker podman");
    let is_secret = runs(programs?)
        && (look != Look::Number || content.len() > 5 && !content.contains(':'))
        || follows_user && look >= Look::Word
        || matches!(flag, "-p" | "-P" | "-w")
            && look >= Look::Mixed
            && is_like_a_password(content)
            && !content.contains([':', ',', '/'])
            && !content.starts_with('$')
            && !runs("mkdir");
    (is_secret && !is_plain_argument).then_some(argument.range)
}

/// The argument after the one that ends at `end`, on the same line unless they are in a list.
fn next_argument(text: &str, end: usize) -> Option<Value> {
    let after_quote = skip_quote(text, end);
    if after_quote > end && text[after_quote..].starts_with(',') || text[end..].starts_with(',') {
        return value::quoted(text, skip(text, after_quote + 1, " \t\n"));
    }
    let start = skip(text, after_quote, " ");
    Some(value::quoted_or_bare(text, start, ""))
        .filter(|it| start > after_quote && !it.range.is_empty())
}

/// The words of the command that goes on at `at`, without their folders.
fn command_before(text: &str, at: usize) -> impl Iterator<Item = &str> {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(MAX_COMMAND_BYTES))..at];
    let is_continued = |line_end: usize| near[..line_end].ends_with([',', '\\', '[']);
    let ends = near.rmatch_indices(['\n', '|', ';', '&']);
    let start = ends.map(|(end, _)| end).find(|&end| !is_continued(end)).map_or(0, |end| end + 1);
    near[start..].split(|c| " \t\n\"'`,[(/\\".contains(c)).map(|word| word.trim_end_matches(".exe"))
}
