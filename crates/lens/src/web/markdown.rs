//! A model's Markdown as a tree that the page can draw without parsing HTML.
//!
//! HTML stays text. So do the addresses of links and images: nothing is fetched or clickable.

use pulldown_cmark::{Event, LinkType, Parser, Tag};
use serde::Serialize;

/// Deeper markup is flattened, since both serialising and drawing recurse.
const MAX_DEPTH: usize = 16;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub(super) enum MarkdownNode {
    Text(String),
    Element {
        tag: &'static str,
        /// The first number of an ordered list.
        start: Option<u64>,
        children: Vec<MarkdownNode>,
    },
}

pub(super) fn parse(text: &str) -> Vec<MarkdownNode> {
    children(&mut Parser::new(text), 0)
}

/// Reads up to the end of the element that is open.
fn children(events: &mut Parser, depth: usize) -> Vec<MarkdownNode> {
    let text = |text: &str| MarkdownNode::Text(text.to_owned());
    let plain = |tag, children| MarkdownNode::Element { tag, start: None, children };
    let mut nodes = Vec::new();
    let mut flattened = 0;
    while let Some(event) = events.next() {
        match event {
            Event::Start(_) if depth == MAX_DEPTH => flattened += 1,
            Event::End(_) if flattened > 0 => flattened -= 1,
            Event::Start(tag) => nodes.push(element(&tag, children(events, depth + 1))),
            Event::End(_) => break,
            Event::Text(it) | Event::Html(it) | Event::InlineHtml(it) => nodes.push(text(&it)),
            Event::Code(code) => nodes.push(plain("code", vec![text(&code)])),
            Event::SoftBreak | Event::HardBreak => nodes.push(plain("br", Vec::new())),
            _ => {}
        }
    }
    nodes
}

fn element(tag: &Tag, mut children: Vec<MarkdownNode>) -> MarkdownNode {
    let start = if let Tag::List(start) = tag { *start } else { None };
    let tag = match tag {
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { .. } => "h5",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => "span",
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
            children.push(MarkdownNode::Text(format!(" ({dest_url})")));
            "span"
        }
        _ => "span",
    };
    MarkdownNode::Element { tag, start, children }
}

#[test]
fn deep_nesting_is_flattened_and_loses_no_text() {
    let nodes = parse(&format!("{} deep\n\nafter", ">".repeat(10_000)));
    let json = serde_json::to_string(&nodes).unwrap();
    assert_eq!(json.matches("blockquote").count(), MAX_DEPTH);
    assert!(json.contains("deep") && json.ends_with(r#""children":["after"]}]"#), "{json}");
}
