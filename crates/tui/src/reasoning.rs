//! Reasoning that shows while it streams and then folds to one row. Only its ends are kept.

use dshlens_term::{Line, Role};

use crate::format;

const KEPT_BYTES: usize = 1024;
const LIVE_ROWS: usize = 4;

#[derive(Default)]
pub(crate) struct FoldedReasoning {
    start: String,
    /// Cut only at a line's end where there is one, so that the live rows do not rewrap.
    end: String,
}

impl FoldedReasoning {
    pub(crate) fn push(&mut self, text: &str) {
        if self.start.len() < KEPT_BYTES {
            self.start.push_str(&text[..text.floor_char_boundary(KEPT_BYTES)]);
        }
        self.end.push_str(text);
        if self.end.len() > 4 * KEPT_BYTES {
            let excess = self.end.floor_char_boundary(self.end.len() - KEPT_BYTES);
            let line_start = self.end[..excess].rfind('\n').filter(|at| excess - at < KEPT_BYTES);
            self.end.drain(..line_start.unwrap_or(excess));
        }
    }

    pub(crate) fn live_rows(&self, width: usize) -> Vec<Line> {
        let lines = self.end.lines().filter(|line| !line.trim().is_empty());
        let mut rows: Vec<Line> = lines
            .flat_map(|line| Line::styled(line, Role::Muted.italic()).confined(width, &Line::new()))
            .collect();
        rows.split_off(rows.len().saturating_sub(LIVE_ROWS))
    }

    pub(crate) fn folded_row(&self, width: usize) -> Option<Line> {
        let gist = format::one_line(&self.start.replace("**", ""));
        let row = Line::muted("· Thought: ").and(&gist, Role::Muted.italic());
        (!gist.is_empty()).then(|| row.clipped(width))
    }
}
