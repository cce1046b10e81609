//! Removes the prefixes that Compose, Turbo, CI systems and similar tools put on every line.

use wide::u8x16;

use super::search::{count_leading, within};
use super::{find_byte, is_blank_or_indented, is_number, starts_with_any};

/// Bracketed words that are a log level, not a service.
const LEVELS: [&str; 10] =
    ["error", "warn", "warning", "info", "debug", "trace", "fatal", "critical", "notice", "severe"];

pub(crate) type Names<'a> = [&'a str; 2];

/// A line without its prefixes.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// Who printed it: the outermost and innermost of the names before it, or fewer.
    pub(crate) names: Names<'a>,
    pub(crate) text: &'a str,
    /// `[name]` is also how a program tags the first line of a message, so the lines after it
    /// may come bare.
    pub(crate) is_tag: bool,
}

impl<'a> Line<'a> {
    #[inline]
    pub(crate) fn split(whole: &'a str) -> Self {
        let line = Self { names: ["", ""], text: whole, is_tag: false };
        if is_blank_or_indented(whole) { line } else { Self::without_prefixes(line) }
    }

    fn without_prefixes(mut line: Self) -> Self {
        for _ in 0..5 {
            if is_blank_or_indented(line.text) {
                break;
            } else if let Some(rest) = stamp(line.text) {
                line.text = rest;
            } else if let Some((name, rest)) = bracketed(line.text).or_else(|| named(line.text)) {
                line.names[usize::from(!line.names[0].is_empty())] = name;
                line.is_tag = line.text.starts_with('[');
                line.text = rest;
            } else {
                break;
            }
        }
        line
    }

    /// Whether the line is part of what PowerShell adds to a program's first line on stderr.
    pub(crate) fn is_shell_noise(&self) -> bool {
        let notes =
            ["At line:", "所在位置 行:", "    + CategoryInfo", "    + FullyQualifiedErrorId"];
        // This is asked of every line, and few have one of these as their first or fifth byte.
        matches!(self.text.as_bytes(), [b'A' | 0xe6, ..] | [_, _, _, _, b'+', ..])
            && starts_with_any(self.text, &notes)
    }
}

/// What follows a prefix, which ends with one space or with the line.
fn after(rest: &str) -> Option<&str> {
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
}

/// A prefix with no service name: a time, or a CI annotation.
fn stamp(text: &str) -> Option<&str> {
    match *text.as_bytes().first()? {
        b'0'..=b'1' if text.as_bytes().get(2) == Some(&b'-') => logcat(text),
        b'0'..=b'9' if let Some(rest) = project_number(text).or_else(|| netlify(text)) => {
            Some(rest)
        }
        b'0'..=b'9' => {
            let rest = &text[time_length(text).or_else(|| seconds_length(text))?..];
            // Vercel puts a bar after the time of day.
            after(rest.strip_prefix(" |").filter(|_| text.as_bytes()[2] == b':').unwrap_or(rest))
        }
        b'[' => match time_length(&text[1..]) {
            Some(length) => after(text[1 + length..].strip_prefix(']')?),
            None => apache(text).or_else(|| flutter_timing(text)),
        },
        // WildFly logs each line of a program's standard error.
        b'E' if text.starts_with("ERROR [stderr] (") => after(text.split_once(')')?.1),
        b'#' => text.strip_prefix("##[error]"),
        b'S' if text.starts_with("Step #") => cloud_build(text),
        b'a'..=b'z' | b'A'..=b'Z' => {
            // `gh run view --log` prints the job, the step and the time, with tabs between.
            let (_, rest) = text[find_byte(text, b'\t')? + 1..].split_once('\t')?;
            after(&rest[time_length(rest)?..])
        }
        _ => None,
    }
}

/// Google Cloud Build: `Step #2: ` or `Step #2 - "name": `.
#[cold]
fn cloud_build(text: &str) -> Option<&str> {
    let rest = text["Step #".len()..].trim_start_matches(|c: char| c.is_ascii_digit());
    after(
        rest.strip_prefix(':')
            .or_else(|| Some(rest.strip_prefix(" - \"")?.split_once("\":")?.1))?,
    )
}

/// Netlify: `9:14:02 AM: `.
fn netlify(text: &str) -> Option<&str> {
    let rest = [7, 8].into_iter().find_map(|clock| {
        matches!(text.as_bytes().get(clock..clock + 4)?, b" AM:" | b" PM:")
            .then(|| &text[clock + 4..])
    });
    after(rest?)
}

/// Visual Studio: `12>`.
fn project_number(text: &str) -> Option<&str> {
    let digits = text.bytes().take(3).take_while(u8::is_ascii_digit).count();
    text[digits..].strip_prefix('>')
}

/// `flutter -v`: `[  +12 ms] `, or only spaces between the brackets.
fn flutter_timing(text: &str) -> Option<&str> {
    let (inside, rest) = (text.get(1..9)?, text.get(9..)?.strip_prefix(']')?);
    let is_time = inside.trim_ascii_start().starts_with('+') && inside.ends_with(" ms");
    after(rest).filter(|_| is_time || inside.trim_ascii().is_empty())
}

/// `02-11 09:12:40.118  4121  4121 E AndroidRuntime: `.
#[cold]
fn logcat(text: &str) -> Option<&str> {
    time_length(text.get(6..)?)?;
    after(text.split_once(" E AndroidRuntime:")?.1)
}

/// `[Wed Feb 11 09:12:40.118 2026] [wsgi:error] [pid 17] [remote 10.0.0.1:504] `.
#[inline(never)]
fn apache(text: &str) -> Option<&str> {
    time_length(text.get(12..)?)?;
    let mut rest = text.split_once("] [wsgi:error]")?.1;
    while starts_with_any(rest, &[" [pid ", " [remote ", " [client "]) {
        rest = rest.split_once(']')?.1;
    }
    after(rest)
}

/// The length of a time of day, with or without a date, at the start of `text`.
fn time_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let date =
        if matches!(bytes, [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', ..]) { 11 } else { 0 };
    let clock = text.get(date..)?;
    let [b'0'..=b'2', _, b':', _, _, b':', ..] = clock.as_bytes() else { return None };
    let length = count_leading(clock, |it| within(it, b'+'..=b':') | within(it, b'Z'..=b'Z'));
    (length >= 8).then_some(date + length)
}

/// BuildKit repeats a failed step's last lines behind their seconds, in four digits: `3.118`.
fn seconds_length(text: &str) -> Option<usize> {
    const LENGTH: usize = 5;
    let (whole, fraction) = text.get(..LENGTH)?.split_once('.')?;
    (is_number(whole) && is_number(fraction)).then_some(LENGTH)
}

/// Letters, digits and `-./@_`.
#[inline(always)]
fn are_in_name(bytes: u8x16) -> u8x16 {
    let are_signs = within(bytes, b'-'..=b'9') | within(bytes, b'_'..=b'_');
    within(bytes, b'a'..=b'z') | within(bytes, b'@'..=b'Z') | are_signs
}

fn name_length(text: &str) -> usize {
    count_leading(text, are_in_name)
}

/// `[api] ` from concurrently and kubectl.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('[')?;
    let end = find_byte(text, b']')?;
    let name = text[..end].trim_ascii();
    let rest = &text[end + 1..];
    let is_name = (1..=80).contains(&name.len())
        && (is_number(name) || name.bytes().any(|byte| byte.is_ascii_lowercase()))
        && count_leading(name, |it| are_in_name(it) | within(it, b':'..=b':')) == name.len()
        && !name.starts_with('.')
        && !name.ends_with("Error")
        && !LEVELS.contains(&name)
        // Loaders and plugins tag one line in the middle of a report.
        && !matches!(name, "tsl" | "sass" | "less" | "postcss")
        && !starts_with_any(name, &["vite:", "commonjs"]);
    // PyTorch: `[rank0]: `.
    let rest = rest.strip_prefix(':').filter(|_| name.starts_with("rank")).unwrap_or(rest);
    is_name.then_some((name, after(rest)?))
}

fn named(text: &str) -> Option<(&str, &str)> {
    let first = *text.as_bytes().first()?;
    if first == b'#' {
        // BuildKit: `#12 0.532 `.
        let (step, rest) = text.split_once(' ')?;
        if is_number(&step[1..]) && rest.starts_with("ERROR: ") {
            return Some((step, rest));
        }
        let (seconds, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        let timed = seconds.split_once('.').is_some_and(|(a, b)| is_number(a) && is_number(b));
        return (is_number(&step[1..]) && timed).then_some((step, rest));
    }
    if first.is_ascii_digit() {
        // PM2: `0|api    | `.
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let rest = text[digits..].strip_prefix('|')?;
        let (name, rest) = rest.split_at(name_length(rest));
        let line = after(rest.trim_ascii_start().strip_prefix('|')?)?;
        return (!name.is_empty()).then_some((name, line));
    }
    if !first.is_ascii_alphabetic() && !matches!(first, b'@' | b'.') {
        return None;
    }
    let (name, rest) = text.split_at(name_length(text));
    let is_task = |task: &str| {
        task.starts_with(|c: char| c.is_ascii_lowercase())
            && task.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":-_".contains(&byte))
    };
    let task_then_text = || {
        let (task, line) = rest[1..].split_once(' ').unwrap_or((&rest[1..], ""));
        task.strip_suffix(':').filter(|task| is_task(task)).map(|task| (task, line))
    };
    match *rest.as_bytes().first()? {
        b' ' => {
            // Compose and foreman: `web-1  | `.
            if let Some(line) = rest.trim_ascii_start().strip_prefix('|') {
                // pytest and Vitest start lines like that too.
                return (!matches!(name, "E" | "stdout" | "stderr"))
                    .then_some((name, after(line)?));
            }
            // PowerShell: `python : `.
            if let Some(line) = rest.strip_prefix(" : ") {
                return first.is_ascii_lowercase().then_some(("", line));
            }
            // journalctl: `Mar 09 14:02:11 host app[123]: `.
            if name.len() == 3 && rest.get(4..).and_then(time_length).is_some() {
                let (head, line) = text.split_once("]:")?;
                return Some((head.rsplit(' ').next()?.split('[').next()?, after(line)?));
            }
            // pnpm: `packages/web build: `.
            let is_folder = find_byte(name, b'/').is_some() && find_byte(name, b'.').is_none();
            let (task, line) = is_folder.then(task_then_text)??;
            Some((&text[..name.len() + 1 + task.len()], line))
        }
        // Turbo: `web:build: `.
        b':' if !first.is_ascii_uppercase()
            && !rest.starts_with(": ")
            && !matches!(name, "error" | "node") =>
        {
            let (task, line) = task_then_text()?;
            Some((&text[..name.len() + 1 + task.len()], line))
        }
        // Heroku: `app[web.1]: `.
        b'[' if name == "app" => {
            let (dyno, line) = rest[1..].split_once("]:")?;
            Some((dyno, after(line)?))
        }
        _ => None,
    }
}
