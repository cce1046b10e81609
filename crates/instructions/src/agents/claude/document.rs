//! A file as Claude Code sees it: the text that is sent, its imports and its scope.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::front_matter::{self, Flaw, Scope};
use super::markdown::{self, Mention};
use crate::files::Content;
use crate::paths;
use crate::start::Start;
use crate::text::{self, BadEncoding};

/// Every extension that was seen to load. Case does not matter.
const TEXT_EXTENSIONS: &str = "adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd conf config cpp cs css csv \
    cts cxx dart diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp hrl hs htm html hxx \
    ini jade java js json jsx kt kts latex less lhs lock log lua make makefile md mjs ml mli mts org patch php pl pm \
    properties proto ps1 pug py pyi pyw r rake rb rs rst sass sbt scala scss sh sql svelte swift tex text toml ts tsx txt \
    vue xml yaml yml zsh";

/// What a byte of a pattern takes once it is compiled.
const COMPILED_BYTES: usize = 64;

/// A name with no extension counts as known.
pub(super) fn has_known_extension(path: &Path) -> bool {
    path.extension().is_none_or(|extension| {
        extension == "md"
            || TEXT_EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// The existing files that `path` imports with `@`, each with its line.
pub(crate) fn imports_of(start: Start, path: &Path) -> Vec<(PathBuf, usize)> {
    let Some(content) = start.files.content(path).filter(|it| it.bytes.contains(&b'@')) else {
        return Vec::new();
    };
    let real = start.files.real(path);
    let document = Document::of(start, path, &content);
    let meant = document.mentions.iter().filter(|mention| mention.looks_like_a_path());
    let targets =
        meant.map(|it| (paths::expand(start.home(), paths::parent(&real), &it.path), it.line));
    targets.filter(|(target, _)| start.files.is_file(target)).collect()
}

/// For a rule with a sound scope: its patterns, and a test of paths relative to its directory.
pub(crate) fn scope_of(start: Start, path: &Path) -> Option<(Vec<String>, impl Fn(&str) -> bool)> {
    let document = Document::of(start, path, &*start.files.content(path)?);
    let patterns = document.scope.as_ref().filter(|_| document.flaws.is_empty())?.patterns.clone();
    Some((patterns, move |file: &str| document.scope.iter().any(|scope| scope.matches(file))))
}

pub(super) struct Document {
    /// Without the BOM, the front matter and block comments.
    pub(super) text: String,
    pub(super) mentions: Vec<Mention>,
    pub(super) scope: Option<Scope>,
    /// What would be wrong with it as a rule, and on which line.
    pub(super) flaws: Vec<(Flaw, usize)>,
    pub(super) bad_encoding: Option<BadEncoding>,
    /// Lines taken out of the file, as (offset in `text`, count).
    removed_lines: Vec<(usize, usize)>,
}

impl Document {
    pub(super) fn of(start: Start, path: &Path, content: &Content) -> Rc<Self> {
        start.workspace.caches.get(path, || {
            let document = Self::parse(&content.bytes);
            let held = document.held_bytes();
            (Rc::new(document), held)
        })
    }

    /// Roughly the memory that it takes.
    pub(super) fn held_bytes(&self) -> usize {
        let patterns = self.scope.iter().flat_map(|scope| &scope.patterns);
        self.text.len()
            + size_of_val(&self.mentions[..])
            + size_of_val(&self.removed_lines[..])
            + patterns.map(|pattern| pattern.len() * COMPILED_BYTES).sum::<usize>()
    }

    fn parse(bytes: &[u8]) -> Self {
        let whole = String::from_utf8_lossy(text::without_bom(bytes));
        let front = front_matter::split(&whole);
        let lines_above = text::line_at(whole.as_bytes(), whole.len() - front.body.len()) - 1;
        let mut body = markdown::scan(front.body);
        for mention in &mut body.mentions {
            mention.line += lines_above;
        }
        body.removed_lines.push((0, lines_above));
        Self {
            text: body.text,
            mentions: body.mentions,
            scope: front.scope,
            flaws: front.flaws,
            bad_encoding: BadEncoding::of(bytes),
            removed_lines: body.removed_lines,
        }
    }

    /// The line of the file that holds a byte of `text`.
    pub(super) fn line_at(&self, offset: usize) -> usize {
        let removed: usize = self
            .removed_lines
            .iter()
            .filter(|&&(at, _)| at <= offset)
            .map(|(_, count)| count)
            .sum();
        text::line_at(self.text.as_bytes(), offset) + removed
    }

    /// Whether this is a scoped rule that reading `file` brings in.
    pub(super) fn applies_to(&self, base: &Path, file: &Path) -> bool {
        let relative = file.strip_prefix(base).map(paths::slashed);
        self.scope
            .as_ref()
            .zip(relative.ok())
            .is_some_and(|(scope, relative)| scope.matches(&relative))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_those_of_the_file_whatever_was_removed() {
        let document = Document::parse(
            b"\xEF\xBB\xBF---\r\na: b\r\n---\r\n<!-- one\r\ntwo -->\r\n\r\nSee\r\n@x.md\r\n",
        );
        assert_eq!(document.text, "See\n@x.md\n");
        assert_eq!(document.mentions[0].line, 8);
        assert_eq!(document.line_at(0), 7);
    }
}
