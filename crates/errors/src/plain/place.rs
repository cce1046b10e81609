//! The common spellings of a place in a file.

use crate::card::Location;
use crate::text::Place;

fn is_file(place: &Place) -> bool {
    (place.is_source() || place.file.ends_with("file")) && !place.file.contains("://")
        || place.file.starts_with("file://")
}

/// What follows `path:line:`, `path(line,column):` or `line:column` at the start of a line.
pub(super) fn leading(line: &str) -> Option<&str> {
    let start = regex!(
        r"(?x) ^(?:\[error\]\ |❌\ +)? (?: [^\ :()]+\.[A-Za-z][A-Za-z0-9]{0,5} (?: :\ ?[0-9]+(?::[0-9]+)?: | :[0-9]+:[0-9]+\  | \([0-9]+,[0-9]+\):)
            | [0-9]{1,5}:[0-9]{1,3}(?:\t|\ \ ) )"
    );
    start.find(line).map(|found| &line[found.end()..])
}

/// Whether a sentence ends up at a place, as `… at line 12, column 3` does.
pub(super) fn in_prose(line: &str) -> bool {
    regex!(r"(?-u) (?:at|on|in) (?:[[:graph:]]+ )?lines? [0-9]").is_match(line)
}

/// The first place that a line names.
pub(super) fn in_line(line: &str) -> Option<Location> {
    let spelled = regex!(
        r"(?x) (?:^|[\ (\[\x22'=]) (?<file> (?:file://)?(?:[A-Za-z]:\\)?[^\ :()\[\]\x22'=]+ ) [\x22']?
            (?: :line\  | :\ line\  | ,?\ (?:on\ |at\ )?line\  | :\ ? | \( ) (?<line>[0-9]{1,7}) (?: [:,](?<column>[0-9]{1,4}) )? (?:$|[^0-9a-zA-Z/])"
    );
    spelled.captures_iter(line).find_map(|found| {
        let number = |name| found.name(name)?.as_str().parse().ok();
        let file = found.name("file")?.as_str();
        let place = Place { file, line: number("line"), column: number("column") };
        // A host and its port look much the same.
        let is_host = regex!(r"\.(?:com|org|net|io|dev|local|internal|cloud)$").is_match(file)
            || file.starts_with("//");
        Some(place).filter(|it| is_file(it) && !is_host)?.own()
    })
}

/// A path on a line of its own.
pub(super) fn alone(line: &str) -> Option<Location> {
    let text = line.trim().trim_end_matches(':');
    Some(Place::parse_or_file(text)).filter(|it| is_file(it) && !text.contains(' '))?.own()
}

/// `12:3  message` under its file's name, as many linters print it.
pub(super) fn under_heading<'a>(
    line: &str,
    above: impl DoubleEndedIterator<Item = &'a str>,
) -> Option<Location> {
    let found = regex!(r"^ *([0-9]{1,5}):([0-9]{1,3})(?:\t|  )").captures(line)?;
    let file = above.rev().find_map(alone)?;
    Some(Location { line: found[1].parse().ok(), column: found[2].parse().ok(), ..file })
}
