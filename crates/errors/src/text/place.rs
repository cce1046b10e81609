//! Reads `path:line:column` in its common spellings, and tells project code from other code.

use std::sync::LazyLock;

use super::{Ownership, Words, find_last_byte, split_once, starts_with_any};
use crate::card::Location;

#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) file: &'a str,
    pub(crate) line: Option<u32>,
    pub(crate) column: Option<u32>,
}

impl<'a> Place<'a> {
    pub(crate) fn file(file: &'a str) -> Self {
        Self { file, line: None, column: None }
    }

    pub(crate) fn on_line(file: &'a str, line: &str) -> Self {
        Self { file, line: line.parse().ok(), column: None }
    }

    /// All of `text` as `path:line`, `path:line:column`, `path(line)` or `path(line,column)`.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim_ascii();
        if let Some(inner) = text.strip_suffix(')') {
            let open = find_last_byte(inner, b'(')?;
            let (line, rest) = leading_number(&inner[open + 1..])?;
            let column =
                if rest.is_empty() { None } else { rest.strip_prefix([',', ':'])?.parse().ok() };
            return Some(Self { file: inner[..open].trim_ascii_end(), line: Some(line), column });
        }
        let (rest, last) = number_at_end(text)?;
        Some(match number_at_end(rest) {
            Some((file, line)) => Self { file, line: Some(line), column: Some(last) },
            None => Self { file: rest, line: Some(last), column: None },
        })
    }

    /// Like `parse`, but a bare path will do.
    pub(crate) fn parse_or_file(text: &'a str) -> Self {
        Self::parse(text).unwrap_or(Self::file(text.trim_ascii()))
    }

    /// The place in `path:line: rest`, and the rest.
    pub(crate) fn leading(text: &'a str) -> Option<(Self, &'a str)> {
        let (place, rest) =
            split_once(text, ": ").or_else(|| Some((text.strip_suffix(':')?, "")))?;
        Some((Self::parse(place)?, rest.trim_ascii_start()))
    }

    /// Whether this could be a source file, as opposed to a sentence or a host and port.
    pub(crate) fn is_source(&self) -> bool {
        let name = self.file.rsplit(['/', '\\']).next().unwrap_or_default();
        let rooted = self.file.starts_with(['/', '.']) || self.file.get(1..3) == Some(":\\");
        name.rsplit_once('.').is_some_and(|(_, extension)| {
            extension.len() <= 6
                && extension.starts_with(|c: char| c.is_ascii_alphabetic())
                && extension.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'+')
        }) && (rooted || !self.file.contains(' '))
    }

    /// The location, whoever owns the file.
    pub(crate) fn location(self) -> Option<Location> {
        let mut file = self.file.strip_prefix("./").unwrap_or(self.file).to_owned();
        if let Some(path) = self.file.strip_prefix("file://") {
            let on_drive = path.as_bytes().get(2) == Some(&b':');
            file = percent_encoding::percent_decode_str(path.get(usize::from(on_drive)..)?)
                .decode_utf8_lossy()
                .into_owned();
        }
        (!file.is_empty()).then_some(Location { file, line: self.line, column: self.column })
    }

    /// The location, if the file is the project's own.
    pub(crate) fn own(self) -> Option<Location> {
        let is_own = Ownership::is_own(self.file).unwrap_or_else(|| !is_foreign(self.file));
        is_own.then(|| self.location()).flatten()
    }
}

fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (number, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((number.parse().ok()?, rest))
}

/// Splits `rest:12`.
fn number_at_end(text: &str) -> Option<(&str, u32)> {
    let digits = text.bytes().rev().take_while(u8::is_ascii_digit).count();
    let (rest, number) = text.split_at(text.len() - digits);
    Some((rest.strip_suffix(':')?, number.parse().ok()?))
}

pub(crate) fn has_extension(file: &str, extensions: &[&str]) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
}

/// Folders of runtimes and installed packages, in either spelling of the separator.
static FOREIGN: LazyLock<Words> = LazyLock::new(|| {
    let folders = "node_modules/ site-packages/ dist-packages/ /lib/python /lib64/python /lib/pypy \
                   /.cargo/registry/ /.cargo/git/ /cargo/registry/ /rustlib/ /pkg/mod/ \
                   /libsanitizer/ /compiler-rt/ /sysdeps/ /include/c++/ /.yarn/ venv/bin/ /Lib/ /webpack/runtime/ \
                   /gems/ /lib/ruby/ /vendor/bundle/ /vendor/phpunit/ /vendor/symfony/ /vendor/laravel/ /.pub-cache/";
    let spellings = folders.split(' ').flat_map(|name| [name.to_owned(), name.replace('/', "\\")]);
    Words::new(spellings)
});

fn is_foreign(file: &str) -> bool {
    let roots = [
        "node:",
        "<",
        "/rustc/",
        "/usr/lib/",
        "/usr/include/",
        "/usr/share/",
        "/usr/local/bin/",
        "ext:",
    ];
    // Before version 15, Node's own modules had no `node:`.
    let is_nodes = file.starts_with("internal/") && file.ends_with(".js");
    is_nodes || starts_with_any(file, &roots) || FOREIGN.is_in(file) || is_pythons(file)
}

/// Cython names a package's sources as they were when it was built, and on Windows the standard
/// library is in a folder called just `lib`.
fn is_pythons(file: &str) -> bool {
    let standard =
        regex!(r"(?i-u)\\(?:python[0-9-]*|[a-z]+conda3?|envs\\[a-z0-9_.-]+|[0-9.]+|x64)\\lib\\");
    [".pyx", ".pxi", ".pxd"].iter().any(|extension| file.ends_with(extension))
        || file.ends_with(".py") && file.as_bytes().get(1) == Some(&b':') && standard.is_match(file)
}
