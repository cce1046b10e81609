//! The hunks of a unified diff, which quote source and are no output of a program.

use super::{Flow, Matcher, Opened, muted};
use crate::text::Lookbehind;

pub(super) const MATCHER: Matcher =
    Matcher { name: "diff", priority: 200, triggers: &["@@ -"], signs: &[], open };

fn open(line: &str, _: &Lookbehind) -> Opened {
    let (ranges, _) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old, new) = ranges.split_once(" +")?;
    let length = |range: &str| range.split_once(',').map_or(Some(1), |it| it.1.parse::<u32>().ok());
    let mut old_left = length(old)?;
    let mut new_left = length(new)?;
    muted(move |line| {
        let mark = line.chars().next().unwrap_or(' ');
        if !matches!(mark, ' ' | '-' | '+') || old_left == 0 && new_left == 0 {
            return Flow::End;
        }
        old_left = old_left.saturating_sub((mark != '+').into());
        new_left = new_left.saturating_sub((mark != '-').into());
        Flow::Take
    })
}
