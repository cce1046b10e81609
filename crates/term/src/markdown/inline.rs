//! Emphasis, code and links within one line.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{Line, Role, Style, text};

/// Counts as a letter to the parser, and cannot occur in safe text.
const SHIELD: char = '\u{1}';

pub(super) struct Inline {
    pub(super) line: Line,
    /// Whether a mark was left as text that more text might have paired.
    pub(super) may_be_open: bool,
}

pub(super) fn render(source: &str, base: Style) -> Inline {
    // The guard characters keep the parser from reading block markup or trimming spaces.
    let guarded = format!(". {} .", shield_cjk_punctuation(&text::visible(source)));
    let inner = 2..guarded.len() - 2;
    let mut inline = Inline { line: Line::new(), may_be_open: false };
    let mut styles = vec![base];
    let mut links = Vec::new();
    for (event, range) in
        Parser::new_ext(&guarded, Options::ENABLE_STRIKETHROUGH).into_offset_iter()
    {
        let style = styles.last().copied().unwrap_or(base);
        match event {
            Event::Text(text) | Event::InlineHtml(text) => {
                let text =
                    text.strip_prefix(". ").filter(|_| range.start < inner.start).unwrap_or(&text);
                let text =
                    text.strip_suffix(" .").filter(|_| range.end > inner.end).unwrap_or(text);
                inline.may_be_open |= text.contains(['*', '`', '[', '<', '~', '_']);
                inline
                    .line
                    .push(if is_line_break(text) { " " } else { text }.replace(SHIELD, ""), style);
            }
            Event::Code(code) => {
                inline.line.push(code.replace(SHIELD, ""), Style { role: Role::Code, ..style })
            }
            Event::Start(Tag::Emphasis) => styles.push(Style { italic: true, ..style }),
            Event::Start(Tag::Strong) => styles.push(Style { bold: true, ..style }),
            Event::Start(Tag::Strikethrough) => styles.push(Style { struck: true, ..style }),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                links.push(dest_url);
                styles.push(Style { role: Role::Link, ..style });
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => {
                styles.pop();
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                styles.pop();
                // The target is always shown, so a label cannot disguise it.
                if let Some(target) =
                    links.pop().filter(|target| !inline.line.text().ends_with(&**target))
                {
                    inline.line.push(format!(" ({})", target.replace(SHIELD, "")), Role::Muted);
                }
            }
            _ => {}
        }
    }
    inline
}

/// CommonMark reads no emphasis in `**注意：**这`, since it expects a space beside punctuation.
fn shield_cjk_punctuation(source: &str) -> String {
    let is_punctuation = |character: char| {
        !character.is_alphanumeric()
            && matches!(character, '“' | '”' | '\u{3001}'..='\u{301f}' | '\u{ff01}'..='\u{ff65}')
    };
    let mut shielded = String::new();
    let mut rest = source;
    while let Some(at) = rest.find('*') {
        let before = &rest[..at];
        let after = rest[at..].trim_start_matches('*');
        let closes = before.ends_with(is_punctuation) && after.starts_with(char::is_alphanumeric);
        let opens = before.ends_with(char::is_alphanumeric) && after.starts_with(is_punctuation);
        shielded.extend(before.chars().chain(closes.then_some(SHIELD)));
        shielded.extend(rest[at..rest.len() - after.len()].chars().chain(opens.then_some(SHIELD)));
        rest = after;
    }
    shielded + rest
}

fn is_line_break(html: &str) -> bool {
    matches!(html, "<br>" | "<br/>" | "<br />")
}

/// The last offset at which a word starts: after a space or after a CJK character.
pub(super) fn last_break(source: &str) -> Option<usize> {
    let ends_word =
        |(_, character): &(usize, char)| matches!(character, ' ' | '\u{3000}'..='\u{9fff}');
    let (at, character) = source.trim_end().char_indices().rev().skip(1).find(ends_word)?;
    Some(at + character.len_utf8())
}
