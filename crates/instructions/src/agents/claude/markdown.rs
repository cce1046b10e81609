//! The Markdown body of a file: its `@path` imports, and the block comments that are removed.
//!
//! Claude Code looks for imports in each run of plain text, so an `@` counts after white space or
//! wherever markup starts a new run. In a list item it also searches the raw text, code included.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::document::has_known_extension;
use crate::text::{self, is_js_space};

/// dshlens's own cap on the distinct imports of one file.
pub(super) const MAX_MENTIONS: usize = 5000;

/// An `@path`, which is an import if there is such a file.
#[derive(Debug)]
pub(super) struct Mention {
    /// Empty if Claude Code sees no path here.
    pub(super) path: String,
    pub(super) line: usize,
    /// Whether punctuation follows, which spoils the import of anything but a `.md` file.
    pub(super) is_spoiled: bool,
    /// The `.md` file that the author had in mind, where Claude Code reads another name.
    pub(super) meant: Option<String>,
}

impl Mention {
    /// Whether the author surely meant a file, and not a user, a package or a decorator.
    pub(super) fn looks_like_a_path(&self) -> bool {
        let path = Path::new(&self.path);
        let is_document = path.extension().is_some_and(|extension| {
            ["md", "mdc", "mdx", "txt"].iter().any(|known| extension == *known)
        });
        let is_in_folder =
            self.path.contains('/') && path.extension().is_some() && has_known_extension(path);
        // `@/components/Button.tsx` is a bundler's alias.
        let is_alias = self.path.starts_with('/') && !is_document;
        let is_pattern = self.path.contains(['*', '<', '{', '$']);
        let is_explicit = ["./", "../", "~/"].iter().any(|start| self.path.starts_with(start));
        (is_document || is_in_folder || is_explicit) && !is_alias && !is_pattern
    }
}

#[derive(Default)]
pub(super) struct Body {
    pub(super) text: String,
    pub(super) mentions: Vec<Mention>,
    /// Lines taken out, as (offset in `text`, count).
    pub(super) removed_lines: Vec<(usize, usize)>,
}

pub(super) fn scan(markdown: &str) -> Body {
    let has_comment = markdown.contains("<!--");
    if !has_comment && !markdown.contains('@') {
        return Body { text: markdown.to_owned(), ..Body::default() };
    }
    let source: Cow<str> = if markdown.contains('\r') {
        markdown.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        markdown.into()
    };
    let mut scanner = Scanner { source: &source, ..Scanner::default() };
    for (event, range) in Parser::new(&source).into_offset_iter() {
        scanner.take(event, range);
    }
    let mut body = if has_comment {
        without_comments(&source, &scanner.comments)
    } else {
        Body { text: markdown.to_owned(), ..Body::default() }
    };
    let line_starts: Vec<_> = source.match_indices('\n').map(|(offset, _)| offset + 1).collect();
    let line = |offset| 1 + line_starts.partition_point(|&start| start <= offset);
    body.mentions = scanner
        .found
        .into_iter()
        .map(|(mention, offset)| Mention { line: line(offset), ..mention })
        .collect();
    body
}

#[derive(Default)]
struct Scanner<'a> {
    source: &'a str,
    /// The open blocks, outermost first.
    blocks: Vec<TagEnd>,
    open_images: usize,
    /// The extent of the current block's inline content, and its runs of plain text.
    inline: Option<Range<usize>>,
    runs: Vec<Range<usize>>,
    /// Top-level HTML blocks that begin with a comment.
    comments: Vec<Range<usize>>,
    /// Each with the offset at which it first occurs.
    found: Vec<(Mention, usize)>,
}

impl Scanner<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        let start = range.start - usize::from(self.is_escaped(range.start));
        match event {
            Event::Start(Tag::Image { .. }) => self.open_images += 1,
            Event::End(TagEnd::Image) => self.open_images -= 1,
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            Event::Start(tag) => {
                self.end_inline();
                if tag == Tag::HtmlBlock {
                    self.html(range);
                }
                return self.blocks.push(tag.to_end());
            }
            Event::End(_) => {
                self.end_inline();
                self.blocks.pop();
                return;
            }
            Event::Rule => return self.end_inline(),
            _ if matches!(self.blocks.last(), Some(TagEnd::CodeBlock | TagEnd::HtmlBlock)) => {
                return;
            }
            Event::Text(_) if self.open_images == 0 => self.text(range.clone()),
            _ => {}
        }
        self.inline = Some(
            self.inline
                .take()
                .map_or(start..range.end, |extent| extent.start..extent.end.max(range.end)),
        );
    }

    /// The parser leaves the backslash of an escape out of every range.
    fn is_escaped(&self, offset: usize) -> bool {
        self.source[..offset].ends_with('\\')
            && self.source[offset..].starts_with(|c: char| c.is_ascii_punctuation())
            && self.runs.last().is_none_or(|run| run.end < offset)
    }

    fn text(&mut self, range: Range<usize>) {
        let is_escaped = self.is_escaped(range.start);
        match self.runs.last_mut() {
            _ if is_escaped => self.runs.push(range.start + 1..range.end),
            Some(run) if run.end == range.start => run.end = range.end,
            _ => self.runs.push(range),
        }
    }

    fn end_inline(&mut self) {
        let is_in_item =
            matches!(self.blocks[..], [.., TagEnd::Item] | [.., TagEnd::Item, TagEnd::Paragraph]);
        let raw = self.inline.take().filter(|_| is_in_item);
        for range in raw.into_iter().chain(std::mem::take(&mut self.runs)) {
            self.search(&self.source[range.clone()], range.start);
        }
    }

    fn html(&mut self, range: Range<usize>) {
        let raw = &self.source[range.clone()];
        if raw.trim_start().starts_with("<!--") && raw.contains("-->") {
            let residue = strip_comments(raw);
            self.search(&residue, range.end - residue.len());
            if self.blocks.is_empty() {
                self.comments.push(range);
            }
        }
    }

    fn search(&mut self, text: &str, offset: usize) {
        for (at, _) in text
            .match_indices('@')
            .filter(|&(at, _)| text[..at].chars().next_back().is_none_or(is_js_space))
        {
            if let Some(mention) = mention_after_at(&text[at + 1..])
                && self.found.len() < MAX_MENTIONS
                && self.found.iter().all(|(known, _)| {
                    (&known.path, known.is_spoiled, &known.meant)
                        != (&mention.path, mention.is_spoiled, &mention.meant)
                })
            {
                self.found.push((mention, offset + at));
            }
        }
    }
}

fn mention_after_at(text: &str) -> Option<Mention> {
    let mut written = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.next_if_eq(&' ').is_some() => written.push(' '),
            _ if c == '\\' || c == '#' || is_js_space(c) => break,
            _ => written.push(c),
        }
    }
    let path = without_closing_marks(&written);
    let is_spoiled = path != written && !path.to_ascii_lowercase().ends_with(".md");
    let starts_well = path.starts_with("~/")
        || (path != "/"
            && path.starts_with(|c: char| c.is_ascii_alphanumeric() || "/._-".contains(c)));
    let path = if starts_well { path } else { "" };
    let meant = meant_after_at(text).filter(|meant| meant != path);
    (starts_well || meant.is_some()).then(|| Mention {
        path: path.to_owned(),
        line: 0,
        is_spoiled,
        meant,
    })
}

/// Windows separates with backslashes, and Chinese puts no space after a name.
fn meant_after_at(text: &str) -> Option<String> {
    let (stem, after) = text.split(is_js_space).next()?.split_once(".md")?;
    let ends_here = without_closing_marks(after).chars().next().is_none_or(|c| !c.is_ascii());
    ends_here.then(|| stem.replace('\\', "/") + ".md")
}

/// A bracket stays if the path opened it.
fn without_closing_marks(written: &str) -> &str {
    const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];
    let mut unopened = BRACKETS.map(|(open, close)| {
        written.matches(close).count().saturating_sub(written.matches(open).count())
    });
    written.trim_end_matches(|c| match BRACKETS.iter().position(|&(_, close)| close == c) {
        Some(kind) if unopened[kind] > 0 => {
            unopened[kind] -= 1;
            true
        }
        _ => ".,;:!?".contains(c),
    })
}

fn strip_comments(mut html: &str) -> String {
    let mut residue = String::new();
    while let Some((before, after)) =
        html.split_once("<!--").and_then(|(before, rest)| Some((before, rest.split_once("-->")?.1)))
    {
        residue.push_str(before);
        html = after;
    }
    residue + html
}

fn without_comments(source: &str, comments: &[Range<usize>]) -> Body {
    let mut body = Body::default();
    let mut copied = 0;
    for comment in comments {
        // The blank lines after a comment belong to it.
        let end = source.len() - source[comment.end..].trim_start_matches('\n').len();
        let raw = &source[comment.start..end];
        let residue = Some(strip_comments(raw))
            .filter(|residue| !text::js_trim(residue).is_empty())
            .unwrap_or_default();
        body.text.push_str(&source[copied..comment.start]);
        body.removed_lines
            .push((body.text.len(), raw.matches('\n').count() - residue.matches('\n').count()));
        body.text.push_str(&residue);
        copied = end;
    }
    body.text.push_str(&source[copied..]);
    body
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_files_from_people_packages_and_aliases() {
        let meant = |text: &str| scan(text).mentions[0].looks_like_a_path();
        for text in ["@docs/style.md", "@README.md", "@./Makefile", "@~/notes", "@config/app.json"]
        {
            assert!(meant(text), "{text}");
        }
        for text in [
            "@alice",
            "@types/node",
            "@pytest.fixture",
            "@example.com",
            "@/lib/utils.ts",
            "@next.js",
            "@docs/*.md",
        ] {
            assert!(!meant(text), "{text}");
        }
    }
}
