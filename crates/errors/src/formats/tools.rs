//! The formats that other programs read: GitHub's annotations, SARIF, and an editor's quickfix list.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Listing;
use crate::card::{Card, Status};

/// GitHub shows no more for one step.
const MAX_ANNOTATIONS: usize = 10;

impl Listing<'_> {
    pub(super) fn active(&self) -> impl Iterator<Item = &Card> {
        self.cards.iter().copied().filter(|card| card.status == Status::Active)
    }

    /// One workflow command for each of the first active cards, then how many more there are.
    pub fn to_github(&self) -> String {
        let mut text: String = self.active().take(MAX_ANNOTATIONS).map(annotation).collect();
        let in_groups: u64 =
            self.active().filter_map(|card| card.group.as_ref()).map(|it| it.others).sum();
        let more = self.active().skip(MAX_ANNOTATIONS).count() as u64 + in_groups;
        if more > 0 {
            text += &format!("::notice::{more} more errors are not annotated.\n");
        }
        text
    }

    /// SARIF 2.1.0, of the active cards.
    pub fn to_sarif(&self) -> String {
        let driver = json!({"name": "dshlens", "version": env!("CARGO_PKG_VERSION")});
        let results: Vec<Value> = self.active().map(sarif_result).collect();
        let document = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{"tool": {"driver": driver}, "results": results}],
        });
        format!("{document:#}\n")
    }

    /// `file:line:column: error: text` for each active fault.
    pub fn to_quickfix(&self) -> String {
        let line = |location: Option<&crate::Location>, title: &str| match location {
            Some(it) => format!(
                "{}:{}:{}: error: {title}\n",
                it.file,
                it.line.unwrap_or(1),
                it.column.unwrap_or(1).max(1)
            ),
            None => format!("error: {title}\n"),
        };
        let mut text = String::new();
        for card in self.active() {
            text += &line(card.location.as_ref(), &card.title());
            let members = card.group.iter().flat_map(|group| &group.members);
            text.extend(members.map(|member| line(member.location.as_ref(), &member.title)));
        }
        text
    }
}

fn annotation(card: &Card) -> String {
    let escaped = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| escaped(text).replace(':', "%3A").replace(',', "%2C");
    let mut properties = Vec::new();
    if let Some(location) = &card.location {
        properties.push(format!("file={}", property(&location.file)));
        properties.extend(location.line.map(|line| format!("line={line}")));
        properties.extend(location.column.map(|column| format!("col={column}")));
    }
    let title = card.test.as_ref().or(card.root_cause.kind.as_ref()).unwrap_or(&card.tool);
    properties.push(format!("title={}", property(title)));
    format!("::error {}::{}\n", properties.join(","), escaped(&message(card)))
}

fn message(card: &Card) -> String {
    let details = card.root_cause.message.lines().skip(1).map(String::from);
    [card.title()].into_iter().chain(details).collect::<Vec<_>>().join("\n")
}

fn sarif_result(card: &Card) -> Value {
    let kind = card.root_cause.kind.clone().unwrap_or_else(|| card.category.to_string());
    let mut result = json!({
        "ruleId": format!("{}/{kind}", card.tool),
        "level": "error",
        "message": {"text": message(card)},
        "partialFingerprints": {"dshlens/v1": card.fingerprint},
        "occurrenceCount": card.count.max(1),
    });
    if let Some(location) = &card.location {
        let mut place = json!({"artifactLocation": {"uri": uri(&location.file)}});
        if let Some(line) = location.line.filter(|line| *line > 0) {
            place["region"] =
                json!({"startLine": line, "startColumn": location.column.unwrap_or(1).max(1)});
        }
        result["locations"] = json!([{"physicalLocation": place}]);
    }
    result
}

fn uri(path: &str) -> String {
    const KEPT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let path = utf8_percent_encode(&path.replace('\\', "/"), KEPT).to_string();
    if path.starts_with('/') { format!("file://{path}") } else { path }
}
