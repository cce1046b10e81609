//! What the project's source says about a line that a fault names.

use crate::command::is_listed;
use crate::files::file_name;
use crate::text::{clip, indent};

const CONTROL_WORDS: &str =
    "if for while switch catch return else do try synchronized match await new";
const MAX_NAME_BYTES: usize = 100;

/// `line` is counted from 1.
pub(super) fn line_of(source: &str, line: u32) -> Option<&str> {
    source.lines().nth((line as usize).checked_sub(1)?)
}

/// The name of the function or test around a line, going by indentation. Empty at the top level.
pub(super) fn function_around(source: &str, line: u32) -> Option<String> {
    let lines: Vec<&str> = source.lines().take(line as usize).collect();
    let (own, above) = lines.split_last().filter(|_| lines.len() == line as usize)?;
    let mut found = declared_name(own);
    let mut depth = indent(own);
    for line in above.iter().rev() {
        if found.is_some() || depth == 0 {
            break;
        }
        let text = line.trim_ascii_start();
        let is_part_of_a_heading = text.is_empty() || text.starts_with(['{', ')', '#', '/', '*']);
        if indent(line) < depth && !is_part_of_a_heading && text != "where" {
            depth = indent(line);
            found = declared_name(line).or_else(|| name_before_parameters(line));
        }
    }
    Some(clip(found.unwrap_or_default(), MAX_NAME_BYTES).to_owned())
}

fn declared_name(line: &str) -> Option<&str> {
    let declaration = regex!(
        r#"(?x-u) \b(?: def | fn | function\*? | func(?:\ \([!-(*-~\ ]*\))? )\ +(\w+)
        | \b(?: test | it | "node:test"\) )(?:\.\w+)?\(["'`]((?u:[^"'`]+))
        | ^TEST(?:_[FP])?\(\w+,\ *(\w+)"#
    );
    declaration.captures(line)?.iter().skip(1).flatten().next().map(|name| name.as_str())
}

/// `int main(void)`, `public int total(…) {` or `const total = (…) => {`.
fn name_before_parameters(line: &str) -> Option<&str> {
    let heading = regex!(r"(?-u)(?:^|[ *&:\t])(\w+) *(?:= *(?:async *)?)?\(");
    let first_word = line.trim_start_matches([' ', '\t', '}']).split([' ', '(']).next()?;
    let opens_block = line.trim_ascii_end().ends_with(['{', ')']) && !line.contains("=> {)");
    let name = heading.captures(line)?.get(1)?.as_str();
    (opens_block && !is_listed(CONTROL_WORDS, first_word) && !is_listed(CONTROL_WORDS, name))
        .then_some(name)
}

/// Whether a file's name or folder says that it holds tests.
pub(super) fn is_test_file(path: &str) -> bool {
    let name = file_name(path);
    let stem = name.split('.').next().unwrap_or(name);
    let is_in_folder = path.split(['/', '\\']).any(|it| is_listed("test tests __tests__ spec", it));
    is_in_folder && name != "conftest.py"
        || name.starts_with("test")
        || ["_test", "-test", "Test", "Tests", "IT"].iter().any(|ending| stem.ends_with(ending))
        || name.contains(".test.")
        || name.contains(".spec.")
}

/// Whether only a build of the tests compiles a line. `path` is relative to its package.
pub(super) fn is_test_code(path: &str, source: Option<&str>, line: Option<u32>) -> bool {
    if path.ends_with(".rs") {
        let above = source.unwrap_or_default().lines().take(line.unwrap_or(0) as usize);
        let mut marks = above.map(str::trim).collect::<Vec<_>>();
        // `#[cfg(test)] mod tests;` marks another file.
        let declarations = marks.iter().rposition(|it| it.starts_with("mod ") && it.ends_with(';'));
        marks.drain(..declarations.unwrap_or(0));
        let is_marked =
            marks.iter().any(|it| it.starts_with("#[cfg(test)]") || it.ends_with("test]"));
        let is_apart = path.split('/').any(|it| is_listed("tests tests.rs benches examples", it));
        return is_marked || is_apart;
    }
    path.ends_with("_test.go") || path.contains("src/test/")
}
