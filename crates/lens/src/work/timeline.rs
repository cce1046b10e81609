//! One time axis for a list's rows. Stretches in which none of them ran are left out, or a night's
//! pause would squeeze all the work into one cell.

use super::Interval;

pub struct Timeline {
    /// Apart from each other, and in order.
    busy: Vec<(u64, u64)>,
}

impl Timeline {
    pub fn new<'a>(runs: impl IntoIterator<Item = &'a Interval>) -> Self {
        let mut busy: Vec<(u64, u64)> = runs.into_iter().map(bounds).collect();
        busy.sort_unstable();
        busy.dedup_by(|next, last| {
            let overlaps = next.0 <= last.1;
            if overlaps {
                last.1 = last.1.max(next.1);
            }
            overlaps
        });
        Self { busy }
    }

    /// For each of `width` cells, whether one of `runs` is in it. A run gets at least one.
    pub fn cells(&self, runs: &[Interval], width: usize) -> Vec<bool> {
        let length = self.offset(u64::MAX).max(1);
        let edge = |time| ((self.offset(time) * width as u64 + length / 2) / length) as usize;
        let mut cells = vec![false; width];
        for (start, end) in runs.iter().map(bounds).filter(|_| width > 0) {
            let first = edge(start).min(width - 1);
            cells[first..edge(end).max(first + 1)].fill(true);
        }
        cells
    }

    /// The busy time before `time`.
    fn offset(&self, time: u64) -> u64 {
        self.busy.iter().map(|(start, end)| time.min(*end).saturating_sub(*start)).sum()
    }
}

/// A run whose end is unknown is drawn as its start.
fn bounds(run: &Interval) -> (u64, u64) {
    (run.start, run.end.unwrap_or(0).max(run.start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_show_and_pauses_take_no_room() {
        let runs = [(0, Some(40)), (20, Some(60)), (9000, Some(9040)), (9040, None)]
            .map(|(start, end)| Interval { start, end });
        let timeline = Timeline::new(&runs);
        let bar = |run| -> String {
            timeline.cells(&[run], 10).iter().map(|on| if *on { '#' } else { '.' }).collect()
        };
        assert_eq!(runs.map(bar), ["####......", "..####....", "......####", ".........#"]);
    }
}
