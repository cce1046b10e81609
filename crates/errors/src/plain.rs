//! The one card for a command that failed with output that no parser knew.

use crate::card::{Category, Language, Location};
use crate::command::Exit;
use crate::context::Transcript;
use crate::finding::{Finding, Tool};
use crate::redact::Secrets;
use crate::text::Place;

pub(crate) const TOOL: Tool = Tool::new("shell", Language::Unknown, Category::Command);
pub(crate) const LINES_READ: usize = 30;
const LINES_QUOTED: usize = 4;

/// The finding, its text, and whether any line sounded like a reason.
pub(crate) fn from_end(
    lines: &[String],
    exit: Exit,
    command: &str,
    secrets: &Secrets,
) -> (Finding, Transcript, bool) {
    // Redacted before it is cut, since a secret's name may stand on an earlier line.
    let whole = secrets.redact(&lines.join("\n")).into_owned();
    let start = whole.rmatch_indices('\n').nth(LINES_READ - 1).map_or(0, |(end, _)| end + 1);
    let text = whole[start..].to_owned();
    let said: Vec<&str> =
        text.lines().map(|line| line.trim()).filter(|line| !is_wrapper(line)).collect();
    let mut reasons: Vec<&str> = said.iter().copied().filter(|line| is_reason(line)).collect();
    reasons.dedup();
    reasons.drain(..reasons.len().saturating_sub(LINES_QUOTED));

    let mut finding = Finding::new(TOOL, None, "");
    let signal = exit.signal().and_then(signal_name);
    if let (Some(signal), []) = (signal, &reasons[..]) {
        finding.root.add(&format!("{signal}: {command}"));
    }
    for line in reasons.iter().chain(said.last().filter(|last| !reasons.contains(last))) {
        finding.root.add(without_time(line));
        finding.locate(location(without_time(line)));
    }
    if finding.root.message.is_empty() {
        let subject = if command.is_empty() { "The command" } else { command };
        finding.root.add(&match exit {
            Exit::Code(code) => format!("{subject} exited with status {code}"),
            Exit::Unknown => format!("{subject} failed"),
            _ => format!("{subject} was killed"),
        });
    }
    (finding, Transcript::of(&text), !reasons.is_empty())
}

/// Whether a shell or `make` has just said that a program died of a signal.
pub(crate) fn ends_in_crash(lines: &[String]) -> bool {
    let crash = regex!(
        r"(?x) (?: ^ | :\ line\ [0-9]+:\ +[0-9]+\  | ^g?make.*\]\  )
        (?: Segmentation\ fault | Bus\ error | Illegal\ instruction | Floating\ point\ exception | Aborted\ \(core )"
    );
    lines.iter().rev().take(LINES_QUOTED).any(|line| crash.is_match(line))
}

/// Lines that only say that something else failed, and lines with no words.
fn is_wrapper(line: &str) -> bool {
    let wrapper = regex!(
        r"(?x)
        ^(?: npm\ (?:error|ERR!|warn|notice) | >\  | ELIFECYCLE | ERR_PNPM_RECURSIVE | exit\ status
           | g?make(?:\[[0-9]+\])?:\ (?:\*\*\*\ \[|Leaving|Entering) | ninja:\ build\ stopped
           | error\ Command\ failed | info\ Visit | Process\ completed\ with | Node\.js\ v[0-9]
           | ERROR\ +(?:run\ failed|command) | (?:Tasks|Cached|Time|Failed):\ \  | \[notice\]
           | at\ .*[0-9)]$ | [0-9]+:\ 0x | FAIL(?:\t|$) | \(Use\ `node | \[(?:INFO|WARNING)\] | error:\ script\ .*\ exited
           | \[ERROR\](?:$|\ (?:(?:->\ )?\[Help|To\ see\ the|Re-run\ Maven|For\ more\ info)) )
        | exited\ with\ code\ [0-9]+$"
    );
    !line.chars().any(char::is_alphabetic) || wrapper.is_match(line)
}

pub(crate) fn is_reason(line: &str) -> bool {
    let reason = regex!(
        r"(?xi-u)
        error\b | \ errors\b | exception\b | \b(?: fatal | fail(?:ed|ure|s)? | cannot | can't | could\ ?n[o']t
          | unable | denied | refused | not\ found | no\ such | invalid | missing | unknown | abort(?:ed|ing)?
          | timed\ out | not\ set | unbound | segmentation | killed | required | must
          | does\ not | not\ met | not\ supported | unsupported | no\ [a-z\ ]+\ found )\b
        | (?u:错误|失败|无法|异常|找不到|不存在)"
    );
    let harmless = regex!(r"(?i-u)\b(?:0|no) (?:errors?|fail[a-z]*)|\bwarn(?:ing)?\b|^usage:");
    reason.is_match(line) && !harmless.is_match(line)
}

fn without_time(line: &str) -> &str {
    let time =
        regex!(r"^\[?[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[ T][0-9:.,]+(?:Z| ?[+-][0-9:]+)?\]? +");
    time.find(line).map_or(line, |time| &line[time.end()..])
}

fn location(line: &str) -> Option<Location> {
    if let Some(found) = regex!(r"^([^ :]+\.(?:ba|z)?sh): (?:line )?([0-9]+): ").captures(line) {
        return Place::on_line(&found[1], &found[2]).own();
    }
    let is_file = |place: &Place| place.is_source() || place.file.ends_with("akefile");
    Place::leading(line).map(|(place, _)| place).filter(is_file)?.own()
}

fn signal_name(signal: i32) -> Option<&'static str> {
    Some(match signal {
        4 => "Illegal instruction",
        6 => "Aborted",
        8 => "Floating point exception",
        9 => "Killed",
        11 => "Segmentation fault",
        _ => return None,
    })
}
