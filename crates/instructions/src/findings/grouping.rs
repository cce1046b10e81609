//! One finding for each cause, with its files under it.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::paths::Names;
use crate::report::{Finding, Place};

/// Errors come first. Findings have one cause if they differ in nothing but the file affected.
pub(crate) fn grouped_by_cause(findings: Vec<Finding>, names: &Names) -> Vec<Finding> {
    let mut groups: Vec<Finding> = Vec::new();
    let mut indexes = HashMap::new();
    for finding in findings {
        let subject = finding.subject.as_ref().map(|path| names.portable(path)).unwrap_or_default();
        let cause = finding.message.replacen(&subject, "", 1);
        let key = (finding.code, finding.level, finding.agents.clone(), cause, finding.fix.clone());
        let index = *indexes.entry(key).or_insert(groups.len());
        let place = finding.path.clone().map(|path| Place { path, line: finding.line });
        if index == groups.len() {
            groups.push(finding);
        }
        groups[index].files.extend(place);
    }
    for group in &mut groups {
        match group.files.len() {
            0 | 1 => group.files.clear(),
            count => group.message += &format!("; the same goes for {} more", count - 1),
        }
        group.files.dedup();
    }
    groups.sort_by_key(|group| Reverse(group.level));
    groups
}
