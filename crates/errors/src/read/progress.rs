//! Follows what tools say on the way: what they compile, which tests pass, where they work, and
//! how they sum up.

use std::collections::VecDeque;
use std::sync::LazyLock;

use super::origin::Origin;
use super::tally::{self, Tally};
use super::test_id;
use crate::check::TestId;
use crate::report::Mentions;
use crate::text::{
    Line, Place, RawLine, Words, contains, find, find_all, has_extension, line_start, split_once,
};

const MAX_MENTIONS: usize = 4096;
const MAX_TALLIES: usize = 256;
const MAX_LINE_BYTES: usize = 2048;
const C_SOURCES: &[&str] = &["c", "cc", "cpp", "cxx"];

static TRIGGERS: LazyLock<Words> = LazyLock::new(|| {
    #[rustfmt::skip]
    let own = [
        "... ok", "PASS", "SKIP", "... ignored", "✓ ", "✔ ", "Passed", "Compiling ", "Checking ", "Building C",
        " -o ", " -c ", "ing directory", " RUN ", "cancelled",
    ];
    Words::new(own.into_iter().chain(tally::TRIGGERS.iter().copied()))
});

#[derive(Default)]
pub(super) struct Progress {
    pub(super) tallies: VecDeque<Tally>,
    pub(super) mentions: Mentions,
    /// The folders that `make` has entered, or that of the package whose script npm has started.
    folders: Vec<String>,
    /// The file whose tests Jest reports on now.
    pub(super) test_file: Option<String>,
    pub(super) line_count: u64,
    /// Lines to read whatever they hold: unittest's `OK` is too short to search for.
    awaited_lines: u8,
}

impl Progress {
    /// Where the output says that the work goes on now.
    pub(super) fn folder(&self) -> Option<&str> {
        self.folders.last().map(String::as_str)
    }

    /// Reads `count` whole lines.
    pub(super) fn follow(&mut self, mut lines: &str, count: usize, origin: &Origin) {
        self.line_count += count as u64;
        while !lines.is_empty() {
            let skipped = if self.awaited_lines > 0 || lines.starts_with("> ") {
                0
            } else {
                let Some(hit) = TRIGGERS.find(lines, &mut |_, _| true) else {
                    return self.read_npm_headings(lines, origin);
                };
                line_start(lines, hit)
            };
            self.read_npm_headings(&lines[..skipped], origin);
            let raw = RawLine::first_of(&lines[skipped..]);
            self.awaited_lines = self.awaited_lines.saturating_sub(1);
            if raw.size() <= MAX_LINE_BYTES {
                raw.for_each(|whole| self.read(Line::split(&whole).text, origin));
            }
            lines = &lines[skipped + raw.size()..];
        }
    }

    /// These have no word to search for. They matter only where several scripts run.
    fn read_npm_headings(&mut self, lines: &str, origin: &Origin) {
        if origin.plan().steps.len() > 2 {
            for at in find_all(lines, "\n> ") {
                RawLine::first_of(&lines[at + 1..]).for_each(|it| self.read_folder(&it, origin));
            }
        }
    }

    fn read(&mut self, line: &str, origin: &Origin) {
        if let Some(tally) = tally::read(line) {
            self.add_tally(tally);
        }
        let line = line.trim();
        if let Some(rest) = line.strip_prefix("FAIL ").or(line.strip_prefix("PASS ")) {
            let file = rest.split_whitespace().find(|word| Place::file(word).is_source());
            self.test_file = file.map(String::from);
        }
        if origin.has_checks() {
            self.read_test(line);
            self.read_compiled(line, origin);
            self.read_folder(line, origin);
        }
    }

    fn add_tally(&mut self, mut tally: Tally) {
        if tally.tools == "unittest" && !tally.is_decisive {
            self.awaited_lines = 3;
        }
        let last = self.tallies.iter_mut().rev().find(|known| known.tools == tally.tools);
        let Some(last) = last.filter(|last| last.continues_with(&tally)) else {
            // A bare `OK` may be any program's.
            if tally.line != "OK" {
                self.tallies.drain(..(self.tallies.len() + 1).saturating_sub(MAX_TALLIES));
                self.tallies.push_back(tally);
            }
            return;
        };
        if let ("unittest", Some(ran), Some(ends)) =
            (tally.tools, &mut last.totals, &mut tally.totals)
        {
            // `Ran 3 tests` counted those that the next line calls failed or skipped.
            ran.passed = ran.passed.saturating_sub(ends.failed + ends.skipped);
        }
        last.add(&tally);
    }

    fn read_test(&mut self, line: &str) {
        let Mentions { passed_tests, skipped_tests, passed_groups, .. } = &mut self.mentions;
        if let Some(group) = passed_group(line) {
            push(passed_groups, group.to_owned());
        } else if let Some((test, has_passed)) = test_result(line) {
            push(if has_passed { passed_tests } else { skipped_tests }, test);
        }
    }

    fn read_compiled(&mut self, line: &str, origin: &Origin) {
        let folder = self.folders.last().map_or(origin.folder(), String::as_str);
        let compiled = &mut self.mentions.compiled;
        if line.starts_with("Compiling ") || line.starts_with("Checking ") {
            let package = split_once(line, " (").and_then(|it| it.1.strip_suffix(')'));
            package.into_iter().for_each(|it| push(compiled, origin.tree.join(folder, it)));
        } else if let Some((_, object)) =
            split_once(line, ".dir/").filter(|_| contains(line, "Building C"))
        {
            push(compiled, object.trim_end_matches(".o").replace("__/", ""));
        } else if contains(line, " -o ") || contains(line, " -c ") {
            for word in line.split(' ').filter(|word| has_extension(word, C_SOURCES)) {
                push(compiled, word.trim_start_matches("./").trim_start_matches("../").to_owned());
            }
        }
    }

    fn read_folder(&mut self, line: &str, origin: &Origin) {
        let tree = &origin.tree;
        if let Some((_, quoted)) = split_once(line, ": Entering directory ") {
            let folder = tree.join(origin.folder(), quoted.trim_matches(['\'', '`', '‘', '’']));
            push(&mut self.folders, folder);
        } else if contains(line, ": Leaving directory ") {
            self.folders.pop();
        } else if let Some(rest) = line.strip_prefix("RUN  v") {
            self.folders = rest.split_once(' ').map(|it| tree.join("", it.1)).into_iter().collect();
        } else if let Some(heading) =
            line.strip_prefix("> ").filter(|_| origin.plan().steps.len() > 2)
        {
            // `> name@1.0.0 test`, to which pnpm adds the folder.
            let mut words = heading.split(' ');
            let package = words.next().unwrap_or_default();
            let name = package.rfind('@').filter(|at| *at > 0).map_or(package, |at| &package[..at]);
            let folder = words.nth(1).filter(|word| word.starts_with('/') && package != name);
            let folder = folder.map(|folder| tree.join("", folder));
            let is_heading = package != name || heading.split(' ').count() == 2;
            let by_name = || tree.package_directory("package.json", name).filter(|_| is_heading);
            if let Some(folder) = folder.or_else(by_name) {
                self.folders = vec![folder];
            }
        }
    }
}

fn push<T>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_MENTIONS {
        list.push(item);
    }
}

/// A file or a Go package whose tests have all passed.
fn passed_group(line: &str) -> Option<&str> {
    if let Some(rest) = line.strip_prefix("ok  \t") {
        return rest.split('\t').next().filter(|_| !line.ends_with("[no tests to run]"));
    }
    let is_vitests =
        contains(line, " test") && !contains(line, " > ") && !contains(line, "skipped");
    let rest = line.strip_prefix("PASS ").or(line.strip_prefix("✓ ").filter(|_| is_vitests))?;
    rest.split_whitespace().next().filter(|file| Place::file(file).is_source())
}

/// A test, and whether it passed or was skipped.
fn test_result(line: &str) -> Option<(TestId, bool)> {
    if contains(line, " ... ") {
        let (name, result) = line.rsplit_once(" ... ")?;
        let has_passed = result == "ok";
        let test = match name.strip_prefix("test ") {
            Some(name) => test_id::parse("cargo test", name.trim_end_matches(" - should panic")),
            None => test_id::parse("unittest", name),
        };
        let is_skipped = result.starts_with("ignored") || result.starts_with("skipped");
        return (has_passed || is_skipped).then_some((test, has_passed));
    }
    if let Some(rest) = line.strip_prefix("--- PASS: ").or(line.strip_prefix("--- SKIP: ")) {
        return Some((test_id::parse("go test", rest.split(' ').next()?), contains(line, "PASS")));
    }
    if let Some((file, rest)) = split_once(line.strip_prefix("PASSED ").unwrap_or(line), ".py::") {
        let has_passed = line.starts_with("PASSED ") || contains(rest, " PASSED");
        let ends = [" PASSED", " SKIPPED"].into_iter().filter_map(|word| find(rest, word));
        let name = &rest[..ends.min().unwrap_or(rest.len())];
        let test = test_id::parse("pytest", &name.replace("::", "."));
        let test = TestId { file: Some(format!("{file}.py")), ..test };
        return (has_passed || contains(rest, " SKIPPED")).then_some((test, has_passed));
    }
    let name = line.strip_prefix("✓ ").or(line.strip_prefix("✔ "))?;
    let time = regex!(r"(?-u) \(?[0-9.]+ ?ms\)?$");
    let name = time.replace(name, "");
    let runner = if contains(&name, " > ") { "vitest" } else { "" };
    (!contains(&name, " # ")).then(|| (test_id::parse(runner, &name), true))
}
