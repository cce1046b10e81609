//! Taking turns' file changes back. Harness has no rewind, so each file's hunks are reversed on
//! its text, and the result is written through Harness's file system.
//!
//! Every step is a call to the plugin, so this belongs on a worker thread.

use std::collections::BTreeMap;
use std::path::Path;

use dshlens_harness::SessionId;
use dshlens_harness::link::{CallError, Link};
use dshlens_harness::protocol::{
    ChangedFile, FileChange, Hunk, ReadChanges, ReadText, ReplaceFile, TellAgent, TurnChanges,
};

use crate::git;

/// What one file is to become. No text is no file.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub path: String,
    pub display: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub turns: Vec<u64>,
    pub edits: Vec<Edit>,
    /// The files that stay as they are, each with the cause.
    pub refused: Vec<(String, String)>,
}

/// `turns` are oldest first. `all` has every turn that is on record.
pub fn plan(link: &Link, turns: &[TurnChanges], all: &[TurnChanges]) -> Result<Plan, CallError> {
    let mut files: BTreeMap<&str, Result<Edit, String>> = BTreeMap::new();
    let mut plan = Plan { turns: turns.iter().map(|it| it.turn).collect(), ..Plan::default() };
    for turn in turns.iter().rev() {
        let changes = link.call(&ReadChanges { session: turn.session.clone(), seq: turn.seq })?;
        for (file, change) in turn.files.iter().zip(&changes) {
            let state =
                files.remove(&*file.display).unwrap_or_else(|| as_it_is(link, file, change));
            let reverted = state.and_then(|edit| {
                refuse_if_moved(file, change, all)?;
                Ok(Edit { new: text_before(file, change, edit.new.as_deref())?, ..edit })
            });
            files.insert(&file.display, reverted);
        }
        if let more @ 1.. = turn.total - turn.files.len() {
            plan.refused
                .push((format!("{more} more files"), "Harness records 500 for a turn".into()));
        }
    }
    for (display, state) in files {
        match state {
            Ok(edit) if edit.old == edit.new => {}
            Ok(edit) => plan.edits.push(edit),
            Err(cause) => plan.refused.push((display.to_owned(), cause)),
        }
    }
    Ok(plan)
}

fn as_it_is(link: &Link, file: &ChangedFile, change: &FileChange) -> Result<Edit, String> {
    if !change.is_text {
        return Err("it is binary, or over 2 MiB".to_owned());
    }
    let text =
        link.call(&ReadText { path: file.path.clone() }).map_err(|error| error.to_string())?;
    Ok(Edit {
        path: file.path.clone(),
        display: file.display.clone(),
        old: text.clone(),
        new: text,
    })
}

/// Harness records a moved file under its new name alone, as if it had always been there.
fn refuse_if_moved(
    file: &ChangedFile,
    change: &FileChange,
    all: &[TurnChanges],
) -> Result<(), String> {
    if !change.existed || !change.exists {
        return Ok(());
    }
    let is_recorded =
        |gone: &Path| all.iter().flat_map(|it| &it.files).any(|it| Path::new(&it.path) == gone);
    let old_names = git::possible_old_names(Path::new(&file.path)).unwrap_or_default();
    match old_names.iter().find(|gone| !is_recorded(gone)).and_then(|gone| gone.file_name()) {
        Some(name) => Err(format!("it may be {} under a new name", name.display())),
        None if change.hunks.is_empty() => {
            Err("it was moved, or only its mode or last line end changed".into())
        }
        None => Ok(()),
    }
}

fn text_before(
    file: &ChangedFile,
    change: &FileChange,
    now: Option<&str>,
) -> Result<Option<String>, String> {
    let digest = now.map(|text| sha1_smol::Sha1::from(text).digest().to_string());
    let is_lossy =
        |line: &String| line.starts_with('-') && line.contains(char::REPLACEMENT_CHARACTER);
    if !change.is_text || change.hunks.iter().flat_map(|hunk| &hunk.lines).any(is_lossy) {
        Err("it was not UTF-8 text".to_owned())
    } else if digest != file.digest || now.is_some() != change.exists {
        Err("it has changed since".to_owned())
    } else if change.existed {
        reversed(now.unwrap_or_default(), &change.hunks)
            .map(Some)
            .ok_or("it has changed since".into())
    } else {
        Ok(None)
    }
}

/// `None` if the text is not what the hunks lead to. They do not say whether the last line had an
/// end, so that stays as it is now.
fn reversed(text: &str, hunks: &[Hunk]) -> Option<String> {
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let mut before = Vec::new();
    let mut next = 0;
    for hunk in hunks {
        let start = hunk.new_start.saturating_sub(1);
        before.extend(lines.get(next..start)?);
        next = start;
        for line in &hunk.lines {
            let (sign, content) = line.split_at_checked(1)?;
            if sign != "-" {
                lines.get(next).filter(|now| **now == content)?;
                next += 1;
            }
            before.extend((sign != "+").then_some(content));
        }
    }
    before.extend(&lines[next..]);
    let has_end = !before.is_empty() && (text.is_empty() || text.ends_with('\n'));
    Some(before.join("\n") + if has_end { "\n" } else { "" })
}

impl Plan {
    /// The plan that takes this one back.
    pub fn opposite(&self) -> Self {
        let swap =
            |edit: &Edit| Edit { old: edit.new.clone(), new: edit.old.clone(), ..edit.clone() };
        Self {
            turns: self.turns.clone(),
            edits: self.edits.iter().map(swap).collect(),
            refused: Vec::new(),
        }
    }

    /// Gives what was really done. A file that Harness does not let through joins the refused.
    pub fn carry_out(mut self, link: &Link, session: &SessionId) -> Self {
        for edit in std::mem::take(&mut self.edits) {
            let Edit { path, old, new, .. } = edit.clone();
            match link.call(&ReplaceFile { session: session.clone(), path, old, new }) {
                Ok(()) => self.edits.push(edit),
                Err(error) => self.refused.push((edit.display, error.to_string())),
            }
        }
        self
    }

    /// `what` completes "The user …".
    pub fn notice(&self, session: SessionId, what: &str) -> TellAgent {
        let line = |edit: &Edit| format!("\n- {:?}: {}", edit.display, edit.effect());
        let files: String = self.edits.iter().map(line).collect();
        let text =
            format!("The user {what}. Read these files again before you rely on them:{files}");
        TellAgent { session, summary: format!("The agent was told that you {what}"), text }
    }
}

impl Edit {
    pub fn effect(&self) -> &'static str {
        match (&self.old, &self.new) {
            (_, None) => "deleted",
            (None, _) => "brought back",
            _ => "restored",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hunk(new_start: usize, lines: &[&str]) -> Hunk {
        Hunk { old_start: 0, new_start, lines: lines.iter().map(|line| line.to_string()).collect() }
    }

    #[test]
    fn hunks_are_reversed_with_line_ends_kept() {
        let hunks = [hunk(1, &["+new\r", " a\r"]), hunk(4, &["-old\r", "+c\r"])];
        assert_eq!(reversed("new\r\na\r\nb\r\nc\r\n", &hunks).unwrap(), "a\r\nb\r\nold\r\n");
        assert_eq!(reversed("b", &[hunk(1, &["-a", "+b"])]).unwrap(), "a");
        assert_eq!(reversed("", &[hunk(1, &["-a", "-"])]).unwrap(), "a\n\n");
        assert_eq!(reversed("a\n", &[hunk(1, &["+a"])]).unwrap(), "");
    }

    #[test]
    fn text_that_the_hunks_do_not_lead_to_is_refused() {
        assert_eq!(reversed("x\n", &[hunk(1, &["-a", "+b"])]), None);
        assert_eq!(reversed("b\n", &[hunk(9, &["+b"])]), None);
    }
}
