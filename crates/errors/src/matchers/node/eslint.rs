//! ESLint's default report.

use crate::card::{Category, Language};
use crate::finding::{Finding, Tool};
use crate::matchers::{Matcher, Opened, one_line};
use crate::text::{Lookbehind, Place, is_blank_or_indented};

const TOOL: Tool = Tool::new("eslint", Language::JavaScript, Category::Compile);

pub(in crate::matchers) const MATCHER: Matcher =
    Matcher { name: "node/eslint", priority: 121, triggers: &["rror"], signs: &[], open };

fn open(line: &str, behind: &Lookbehind) -> Opened {
    if !line.trim_ascii_start().starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    // The second spelling is Next's.
    let problem =
        regex!(r"^ *([0-9]+):([0-9]+) +(?:error|Error:) +(.+?)(?:  +([^ ]+))?$").captures(line)?;
    let is_problem =
        |line: &str| is_blank_or_indented(line) || line.starts_with(|c: char| c.is_ascii_digit());
    let file = behind.lines().find(|line| !is_problem(line))?;
    let place = Place { column: problem[2].parse().ok(), ..Place::on_line(&file, &problem[1]) };
    let rule = problem.get(4).map(|rule| rule.as_str());
    one_line(Finding::new(TOOL, rule, &problem[3]).at(place.location()))
}
