//! Reads a known tool's arguments into a check.

use super::call::Call;
use super::shell::Scope;
use super::tools::{ALIASES, Tool, is_known_program, tool_named};
use super::{filters, is_listed, programs, scope};
use crate::check::{Check, Purpose};

/// What is left for the reader of a tool's targets.
#[derive(Default)]
pub(super) struct Arguments<'a> {
    pub(super) operands: Vec<&'a str>,
    /// Each scoping flag, and its value or nothing.
    flags: Vec<(&'a str, &'a str)>,
}

impl<'a> Arguments<'a> {
    pub(super) fn has(&self, flags: &str) -> bool {
        self.values(flags).next().is_some()
    }

    pub(super) fn values(&self, flags: &str) -> impl Iterator<Item = &'a str> {
        let is_asked = move |flag: &&(&str, &str)| find(flags, flag.0).is_some();
        self.flags.iter().filter(is_asked).map(|flag| flag.1)
    }
}

pub(super) fn read(call: &Call, scope: &Scope) -> Option<Check> {
    let (tool, words) = recognize(call)?;
    let mut check = Check {
        tool: tool.name.to_owned(),
        purpose: tool.purpose,
        ecosystem: tool.ecosystem,
        widening: programs::variables(call),
        ..Check::default()
    };
    let mut arguments = Arguments::default();
    let mut is_idle = false;
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next() {
        let starts_program = word == "--" && tool.name == "cargo run"
            || tool.name == "go run" && !arguments.operands.is_empty() && !word.ends_with(".go");
        if starts_program {
            let own = [word].into_iter().filter(|word| *word != "--").chain(words.by_ref());
            check.arguments = own.map(String::from).collect();
        } else if word.starts_with('-') && word != "--" {
            for flag in split_flags(word, tool) {
                let value = flag.value.or_else(|| {
                    let is_switch = |next: &&str| matches!(*next, "true" | "false");
                    if flag.takes_value { words.next() } else { words.next_if(is_switch) }
                });
                is_idle |=
                    apply(flag.name, value.unwrap_or_default(), tool, &mut check, &mut arguments);
            }
        } else if word != "--" && !word.starts_with('+') {
            arguments.operands.push(word);
        }
    }
    scope::read(tool, &arguments, scope, &mut check);
    if is_idle {
        // It is only ever the same as itself.
        let arguments = call.arguments().to_vec();
        return Some(Check { purpose: Purpose::Chore, arguments, ..check });
    }
    Some(check)
}

/// The tool that `call` runs, and its arguments without the subcommand.
fn recognize(call: &Call) -> Option<(&'static Tool, Vec<&str>)> {
    let mut words: Vec<&str> = call.arguments().iter().map(String::as_str).collect();
    // `gcc-13` is `gcc`.
    let program = call.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    let by_flag = match program {
        "node" | "tsx" if call.has("--test") => "node --test",
        "node" if call.has("--check -c") => "node --check",
        "cmake" if call.has("--build") => "cmake --build",
        "mvn" | "mvnw" if call.has("test package verify install") => "mvn test",
        "mvn" | "mvnw" if call.has("compile test-compile") => "mvn compile",
        "gradle" | "gradlew" if has_task(&words, "test check build") => "gradle test",
        "gradle" | "gradlew" if has_task(&words, "assemble classes compileJava") => {
            "gradle assemble"
        }
        "mvn" | "mvnw" | "gradle" | "gradlew" => return None,
        _ if !is_known_program(program) => return None,
        _ => "",
    };
    if let Some(tool) = tool_named(by_flag) {
        return Some((tool, words));
    }
    let named = |name: &str| {
        let alias = ALIASES.iter().find(|alias| alias.0 == name);
        tool_named(alias.map_or(name, |alias| alias.1))
    };
    let is_verb = |at: &usize| {
        let is_value = *at > 0 && is_listed("-C --color", words[at - 1]);
        !words[*at].starts_with(['-', '+']) && !is_value
    };
    let verb = (0..words.len()).find(is_verb);
    if let Some(at) = verb
        && let Some(tool) = named(&format!("{program} {}", words[at]))
    {
        let has_second_verb = words.get(at..at + 2) == Some(&["nextest", "run"]);
        words.drain(at..=at + usize::from(has_second_verb));
        return Some((tool, words));
    }
    Some((named(program)?, words))
}

fn has_task(words: &[&str], tasks: &str) -> bool {
    words.iter().any(|word| is_listed(tasks, word.rsplit(':').next().unwrap_or(word)))
}

struct Flag<'a> {
    name: &'a str,
    takes_value: bool,
    value: Option<&'a str>,
}

/// Whether `flag` is in `list`, and if so whether it takes a value.
fn find(list: &str, flag: &str) -> Option<bool> {
    let mut entries = list.split_ascii_whitespace();
    entries.find_map(|entry| match entry.split_at(entry.len() - 1) {
        (name, "=") => (name == flag).then_some(true),
        (start, "*") => flag.starts_with(start).then_some(false),
        _ => (entry == flag).then_some(false),
    })
}

/// One word may be a flag with its value, or several one-letter flags.
fn split_flags<'a>(word: &'a str, tool: &'static Tool) -> Vec<Flag<'a>> {
    let lists = [
        tool.scoping,
        tool.idle,
        tool.filtering,
        tool.stopping,
        tool.shuffling,
        tool.widening,
        tool.altering,
        tool.narrowing,
        tool.harmless,
    ];
    let takes_value = |name: &str| lists.iter().find_map(|list| find(list, name));
    let (name, value) = word.split_once('=').map_or((word, None), |it| (it.0, Some(it.1)));
    // Go takes `--run` for `-run`.
    let name = if tool.compiler == "go" && name.starts_with("--") { &name[1..] } else { name };
    let whole = || vec![Flag { name, takes_value: takes_value(name) == Some(true), value }];
    if takes_value(name).is_some() || word.starts_with("--") {
        return whole();
    }
    let entries = || lists.into_iter().flat_map(str::split_ascii_whitespace);
    let mut flags = Vec::new();
    for (at, letter) in word.char_indices().skip(1) {
        let is_letter = |entry: &&str| entry.trim_end_matches(['=', '*']) == format!("-{letter}");
        let Some(entry) = entries().find(is_letter) else { return whole() };
        let rest = &word[at + letter.len_utf8()..];
        let takes_value = entry.ends_with('=');
        let value = Some(rest).filter(|rest| !rest.is_empty() && entry.len() > 2);
        flags.push(Flag { name: &entry[..2], takes_value, value });
        if entry.len() > 2 {
            break;
        }
    }
    flags
}

/// Adds one flag to the check, and says whether it keeps the tool from checking anything.
fn apply<'a>(
    flag: &'a str,
    value: &'a str,
    tool: &Tool,
    check: &mut Check,
    arguments: &mut Arguments<'a>,
) -> bool {
    let is_in = |list| find(list, flag).is_some();
    let spelled = if value.is_empty() { flag.to_owned() } else { format!("{flag}={value}") };
    if is_in(tool.idle) || is_listed("--help -h --version -version", flag) {
        return true;
    } else if is_in(tool.scoping) {
        arguments.flags.push((flag, value));
    } else if is_in(tool.filtering) {
        check.filters.extend(filters::read(value, tool.filter_syntax));
    } else if is_in(tool.stopping) {
        check.stops_early = true;
    } else if is_in(tool.shuffling) {
        check.is_shuffled = true;
    } else if is_in(tool.widening) {
        check.widening.push(spelled);
    } else if is_in(tool.altering) {
        check.widening.push(spelled.clone());
        check.narrowing.push(spelled);
    } else if !is_in(tool.harmless) {
        check.narrowing.push(spelled);
    }
    false
}
