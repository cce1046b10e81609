//! A rough count of tokens. Each model has its own tokenizer, so this is only ever an estimate.

use crate::files::Files;
use crate::report::AgentReport;

/// English and code take about this many bytes for a token. Other scripts take a token a character.
const ASCII_BYTES_PER_TOKEN: u64 = 4;

/// Fills in the estimates of a column.
pub(crate) fn estimate(files: &Files, column: &mut AgentReport) {
    for source in column.sources.iter_mut().filter(|source| !source.changed) {
        let Some((content, arrived)) = files.content(&source.path).zip(source.bytes) else {
            continue;
        };
        let read = content.bytes.len().max(1) as u64;
        source.estimated_tokens = Some((count(&content.text()) * arrived).div_ceil(read));
    }
    let at_start = column.sources.iter().filter(|source| source.after_reading.is_none());
    let total = at_start.map(|source| source.estimated_tokens).sum::<Option<u64>>();
    column.estimated_tokens = total.filter(|_| column.bytes().is_some());
}

fn count(text: &str) -> u64 {
    let ascii = text.bytes().filter(u8::is_ascii).count() as u64;
    let others = text.chars().count() as u64 - ascii;
    ascii.div_ceil(ASCII_BYTES_PER_TOKEN) + others
}
