//! Reads the value of a name that no sign joins to it: below it, in XML, after a flag or in prose.

use super::judge::{Join, Name, is_common_word};
use super::names::is_listed;
use super::value::{self, Value, line_after, line_before, skip, skip_quote, text_after};

/// Words that may stand between a name and its value in a sentence.
const LINKS: &str = "is was be has had to of as set now provided given supplied used value got received \
    invalid incorrect wrong expired rejected revoked changed reset failed found";

/// The strings, the YAML list or the block below a name that ends its line.
pub(super) fn on_next_lines(text: &str, name: Name, at: usize) -> Vec<(Join, Value)> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let own_indent = indent(line_before(text, name.start));
    let is_block = !line_after(text, at).trim().is_empty();
    let mut found = Vec::new();
    let mut line_start = at + text[at..].split_inclusive('\n').next().map_or(0, str::len);
    for line in text[line_start..].split_inclusive('\n') {
        let start = skip(text, line_start, " \t-");
        let value = value::quoted_or_bare(text, start, "");
        let line_end = line_start + line.trim_end().len();
        let is_alone = value.end >= line_end || text[value.end..line_end] == *",";
        let is_below = indent(line) > own_indent || line.trim_start().starts_with("- ");
        // A message may have lost its indentation, so a block goes on without any.
        let has_ended = !is_below && !is_block && !found.is_empty();
        if value.range.is_empty() || !is_alone || has_ended {
            break;
        }
        let join = match is_below {
            _ if value.is_quoted || is_block => Join::Field,
            true => Join::Colon,
            false => Join::Neighbour,
        };
        found.push((join, value));
        line_start += line.len();
    }
    found
}

/// Whether `name` opens an XML element, as in `<password>` and `<ns:Password type="text">`.
pub(super) fn is_tag(text: &str, name: Name) -> bool {
    let before = line_before(text, name.start);
    let tag =
        before.strip_suffix(':').map_or(before, |it| it.trim_end_matches(char::is_alphanumeric));
    tag.ends_with('<') && line_after(text, name.end()).contains('>')
}

/// The text of the XML element whose opening tag goes on at `at`.
pub(super) fn element(text: &str, at: usize) -> Vec<(Join, Value)> {
    let tag_end = at + text[at..].find('>').map_or(0, |length| length + 1);
    let at = skip(text, tag_end, " \t\n");
    let at = at + text[at..].strip_prefix("<![CDATA[").map_or(0, |_| "<![CDATA[".len());
    let length = text[at..].find(['<', '\n']).unwrap_or(text.len() - at);
    let end = at + text[at..at + length].trim_end_matches("]]>").trim_end().len();
    let is_closed = text[skip(text, at + length, " \t\n")..].starts_with("</");
    Vec::from_iter(
        is_closed.then_some((Join::Field, Value { range: at..end, end, is_quoted: true })),
    )
}

/// The argument after `--password`, which a message about the flag does not have.
pub(super) fn after_flag(text: &str, at: usize) -> Vec<(Join, Value)> {
    let at = if text[at..].starts_with("\\\n") { skip(text, at + 2, " \t") } else { at };
    let value = value::quoted_or_bare(text, at, "");
    let word = &text[value.range.clone()];
    let is_usage = word.starts_with('-') || is_listed("password token secret key value", word);
    let is_argument = value.is_quoted || !is_usage && !is_common_word(word);
    Vec::from_iter(is_argument.then_some((Join::Field, value)))
}

/// The word that a sentence gives as the value: `password for bob is …`, `token "…" has expired`.
pub(super) fn in_sentence(text: &str, mut at: usize) -> Option<(Join, Value)> {
    let mut is_in_aside = false;
    for _ in 0..7 {
        at = skip(text, at, " \t:(为是");
        let value = value::quoted_or_bare(text, at, "");
        let word = &text[value.range.clone()];
        if word.is_empty() {
            return None;
        }
        at = value.end;
        if is_in_aside {
            is_in_aside = !is_listed("is was to", word) && !text[at..].starts_with(':');
        } else if word == "for" {
            is_in_aside = true;
        } else if !is_listed(LINKS, word) {
            return Some((Join::Neighbour, value));
        }
    }
    None
}

/// The value in `name: DB_PASSWORD, value: …`, and the input that a validator quotes.
pub(super) fn labelled_value(text: &str, at: usize) -> Option<(Join, Value)> {
    let near = text_after(text, at);
    let labels =
        ["value", "Value", "input"].into_iter().flat_map(|label| near.match_indices(label));
    let after_label = |(start, label): (usize, &str)| {
        let sign = skip(text, skip_quote(text, at + start + label.len()), " ");
        text[sign..].starts_with([':', '=', '>']).then_some((start, sign + 1))
    };
    let (start, sign_end) = labels.filter_map(after_label).min()?;
    let between = &near[..start];
    let is_adjacent = between.bytes().filter(u8::is_ascii_alphabetic).count() <= "Parameter".len();
    let is_validated = between.contains("type=") || between.contains("msg");
    let value = value::quoted_or_bare(text, skip(text, sign_end, " "), "");
    let is_ours =
        between.matches('\n').count() <= 1 && (is_adjacent || is_validated && value.is_quoted);
    is_ours.then_some((Join::Field, value))
}
