//! Findings as SARIF 2.1.0.

use std::path::Path;

use dshlens_instructions::{Finding, Sweep};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::text::starting_in;

pub(super) fn document(sweep: &Sweep) -> Value {
    let driver = json!({"name": "dshlens", "version": env!("CARGO_PKG_VERSION")});
    let results: Vec<_> = sweep.findings.iter().map(|finding| result(sweep, finding)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    })
}

fn result(sweep: &Sweep, finding: &Finding) -> Value {
    let text = format!("{}{}\nFix: {}", finding.message, starting_in(sweep, finding), finding.fix);
    let first = finding.path.iter().map(|path| location(sweep, path, finding.line));
    let others = finding.files.iter().skip(1).map(|place| location(sweep, &place.path, place.line));
    json!({
        "ruleId": finding.code,
        "level": finding.level,
        "message": {"text": text},
        "locations": first.collect::<Vec<_>>(),
        "relatedLocations": others.collect::<Vec<_>>(),
    })
}

fn location(sweep: &Sweep, path: &Path, line: Option<usize>) -> Value {
    const KEPT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let uri = utf8_percent_encode(&sweep.name(path), KEPT).to_string();
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line.unwrap_or(1)}}})
}
