//! Reads a runner's name for a failed test into its file, its suites and its own name.

use super::origin::{MAX_NAME_BYTES, Origin};
use super::paths::Paths;
use super::source::is_test_file;
use crate::check::TestId;
use crate::finding::Finding;
use crate::text::Place;

/// Of the paths in one report.
const MAX_PATHS_TRIED: usize = 32;

/// The file is as the runner printed it, if the name has one.
pub(super) fn parse(runner: &str, name: &str) -> TestId {
    let split = |name: &str, separator: &str| name.split(separator).map(String::from).collect();
    let (file, path): (Option<String>, Vec<String>) = match runner {
        "pytest" if name.ends_with(".py") => (Some(name.to_owned()), Vec::new()),
        "pytest" => {
            let (function, parameters) = name.split_at(name.find(['[', ' ']).unwrap_or(name.len()));
            let mut path: Vec<String> = split(function, ".");
            if let Some(last) = path.last_mut().filter(|_| parameters.starts_with('[')) {
                *last += parameters;
            }
            (None, path)
        }
        "unittest" => return of_unittest(name),
        "vitest" => match name.split_once(" > ") {
            Some((file, rest)) => (file.rsplit(' ').next().map(String::from), split(rest, " > ")),
            None => (name.split(" [").next().map(String::from), Vec::new()),
        },
        "jest" if name == "Test suite failed to run" => (None, Vec::new()),
        "jest" => (None, split(name, " › ")),
        "node:test" if Place::file(name).is_source() && is_test_file(name) => {
            (Some(name.to_owned()), Vec::new())
        }
        "cargo test" => (None, split(name, "::")),
        "go test" | "go" => (None, split(name, "/")),
        "junit" | "gtest" => {
            let name = name.split(['(', '[', ':']).next().unwrap_or(name).replace(" > ", ".");
            let parts: Vec<String> = split(&name, ".");
            (None, parts[parts.len().saturating_sub(2)..].to_vec())
        }
        _ => (None, vec![name.to_owned()]),
    };
    TestId { file, path }
}

/// `test_x (module.Class.test_x)`, or without the last part before Python 3.11.
fn of_unittest(name: &str) -> TestId {
    let (method, rest) = name.split_once(" (").unwrap_or((name, ""));
    let dotted = rest.split(')').next().unwrap_or_default();
    let file_of = |module: &str| Some(format!("{}.py", module.replace('.', "/")));
    if dotted.starts_with("unittest.loader") {
        return TestId { file: file_of(method), path: Vec::new() };
    }
    let class = dotted.strip_suffix(&format!(".{method}")).unwrap_or(dotted);
    let (module, class) = class.rsplit_once('.').unwrap_or((class, ""));
    let is_fixture = method.starts_with("setUp") || method.starts_with("tearDown");
    let path = if is_fixture { Vec::new() } else { vec![class.to_owned(), method.to_owned()] };
    TestId { file: file_of(module).filter(|_| !matches!(module, "__main__" | "")), path }
}

/// The failed test, with its file relative to the project. `heading` is the file that the runner
/// named last.
pub(super) fn read(
    finding: &Finding,
    report: &str,
    heading: Option<&str>,
    folder: &str,
    paths: &mut Paths,
    origin: &Origin,
) -> Option<TestId> {
    let name = origin.secrets.presentable(finding.test.as_deref()?, MAX_NAME_BYTES);
    let mut test = parse(finding.tool.name, &name);
    let class_file = test
        .path
        .first()
        .filter(|_| finding.tool.name == "junit")
        .map(|class| format!("{}.java", class.split('$').next().unwrap_or(class)));
    let given = test.file.take().or(class_file);
    let given = given.or(heading.filter(|_| finding.tool.name == "jest").map(String::from));
    let own_name =
        if finding.tool.name.starts_with("go") { test.path.first() } else { test.path.last() };
    let own_name = own_name.map_or("", |it| it.split('[').next().unwrap_or(it));

    let path =
        regex!(r"(?-u)(?:file://)?[\w./\\@+-]+\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|cc|cpp|c)\b");
    let printed = path.find_iter(report).filter_map(|found| Place::file(found.as_str()).own());
    let printed = printed.take(MAX_PATHS_TRIED).chain(finding.location.clone()).map(|it| it.file);
    let printed: Vec<String> = given.clone().map_or_else(|| printed.collect(), |file| vec![file]);

    let mut likely = None;
    for printed in &printed {
        for file in paths.candidates(printed, folder, origin) {
            let is_likely = given.is_some() || is_test_file(&file);
            let source = paths.source(&file, origin);
            let can_hold_tests = is_likely || file.ends_with(".rs") && !own_name.is_empty();
            let declaration =
                if file.ends_with(".rs") { format!("fn {own_name}(") } else { own_name.to_owned() };
            if can_hold_tests && source.is_some_and(|source| source.contains(&declaration)) {
                return Some(TestId { file: Some(file), ..test });
            }
            likely = likely.or(is_likely.then_some(file));
        }
    }
    Some(TestId { file: likely, ..test }).filter(|test| !test.is_unnamed())
}
