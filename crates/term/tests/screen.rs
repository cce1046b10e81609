//! The screen writer against an emulator that rewraps as real terminals do.

use alacritty_terminal::event::VoidListener;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Point};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term};
use alacritty_terminal::vte::ansi::Processor;
use dshlens_term::{Caret, Frame, Line, Reflow, Screen, Size, Theme};

struct Rig {
    screen: Screen,
    terminal: Term<VoidListener>,
    /// The size that the program believes in.
    size: Size,
}

impl Rig {
    fn new(earlier_output: &str) -> Self {
        let terminal = Term::new(Config::default(), &TermSize::new(60, 12), VoidListener);
        let mut rig = Self {
            screen: Screen::new(Reflow::Unknown),
            terminal,
            size: Size { columns: 60, rows: 12 },
        };
        rig.write(earlier_output);
        rig
    }

    fn write(&mut self, text: &str) {
        <Processor>::new().advance(&mut self.terminal, text.as_bytes());
    }

    fn paint(&mut self, finished: &[&str], live: &[&str], caret: Option<Caret>) -> String {
        let lines = |texts: &[&str]| texts.iter().map(Line::plain).collect::<Vec<_>>();
        let frame = Frame { rows: lines(live), caret };
        let bytes = self.screen.paint(&lines(finished), frame, self.size, Theme::Ansi);
        self.write(&bytes);
        bytes
    }

    fn lines(&self) -> Vec<String> {
        let start = Point::new(self.terminal.topmost_line(), Column(0));
        let end = Point::new(self.terminal.bottommost_line(), self.terminal.last_column());
        let text = self.terminal.bounds_to_string(start, end);
        text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect()
    }
}

#[test]
fn only_changed_rows_are_written() {
    let mut rig = Rig::new("$ earlier\r\n");
    let caret = Some(Caret { row: 1, column: 1 });
    rig.paint(&["done"], &["above", "a", "below", "last"], caret);
    assert_eq!(rig.paint(&[], &["above", "a", "below", "last"], caret), "");
    let bytes = rig.paint(&[], &["above", "b", "below", "last"], caret);
    assert!(!bytes.contains("above") && !bytes.contains("below"));
    assert!(!rig.paint(&[], &["above", "b", "below"], caret).contains("above"));
    assert_eq!(rig.lines(), ["$ earlier", "done", "above", "b", "below"]);
}

#[test]
fn narrowing_under_a_caret_strands_only_the_rows_that_wrapping_added() {
    let mut rig = Rig::new(&"earlier\r\n".repeat(12));
    let draft = "w".repeat(40);
    rig.paint(&["done"], &["", &draft, "status"], Some(Caret { row: 1, column: 40 }));
    rig.terminal.resize(TermSize::new(25, 12));
    rig.size.columns = 25;
    rig.paint(&[], &["live"], Some(Caret { row: 0, column: 0 }));
    assert_eq!(rig.lines()[11..], ["earlier", "done", "", "live"]);
}

/// A short turn: text streams, lines finish, and the person types and moves the caret.
fn story(has_caret: bool) -> Vec<(Vec<String>, Frame)> {
    let wide = |name: &str| format!("{name}{}", "-".repeat(45));
    let step = |finished: &[&str], live: &[&str], row: usize| {
        let rows: Vec<Line> = live.iter().map(Line::plain).collect();
        let caret = has_caret.then(|| Caret { row, column: rows[row].width() });
        (finished.iter().map(|name| wide(name) + "end").collect(), Frame { rows, caret })
    };
    let text = wide("text");
    let draft = wide("draft");
    vec![
        step(&["one"], &[&text, "", &draft, "more", "status"], 2),
        step(&[], &[&text, "", &draft, "more", "status 2"], 2),
        step(&[], &[&text, "", &draft, "more", "status 2"], 3),
        step(&["two", "three"], &[&text, "", &draft, "status"], 2),
        step(&[], &["short", "", &draft, "status"], 2),
        step(&[], &[&text, &text, "", &draft, "status"], 3),
        step(&[], &["", "draft", "status"], 1),
        step(&["four"], &["", "draft", "status"], 1),
    ]
}

/// Plays the story. The window takes each size at its byte, and the program hears of that `lag`
/// frames later. Returns the lines and how many bytes were written.
fn play(has_caret: bool, resizes: &[(usize, (usize, usize))], lag: usize) -> (Vec<String>, usize) {
    let mut rig = Rig::new(&"earlier\r\n".repeat(14));
    let mut parser = <Processor>::new();
    let mut sizes = vec![rig.size; lag];
    let mut written = 0;
    for (finished, frame) in story(has_caret) {
        sizes.push(Size { columns: rig.terminal.columns(), rows: rig.terminal.screen_lines() });
        let finished: Vec<Line> = finished.iter().map(Line::plain).collect();
        let bytes = rig.screen.paint(&finished, frame, sizes.remove(0), Theme::Ansi);
        // As in a terminal that does not hold a frame back until it is whole.
        for byte in bytes.replace("\x1b[?2026h", "").bytes() {
            for (_, (columns, rows)) in resizes.iter().filter(|(at, _)| *at == written) {
                rig.terminal.resize(TermSize::new(*columns, *rows));
            }
            parser.advance(&mut rig.terminal, &[byte]);
            written += 1;
        }
    }
    (rig.lines(), written)
}

/// Rows are joined, since the emulator may break a line that it rewraps while it is written.
#[track_caller]
fn assert_nothing_erased(lines: &[String], case: &str) {
    let text = lines.concat();
    assert_eq!(text.matches("earlier").count(), 14, "{case}: {lines:#?}");
    for line in story(false).iter().flat_map(|(finished, _)| finished) {
        assert_eq!(text.matches(line).count(), 1, "{line} after {case}: {lines:#?}");
    }
}

#[test]
fn a_resize_at_any_byte_erases_no_finished_line() {
    for has_caret in [false, true] {
        let (_, length) = play(has_caret, &[], 0);
        for size in [(60, 4), (22, 12)] {
            for at in 0..length {
                let (lines, _) = play(has_caret, &[(at, size)], 2);
                let case = format!("{size:?} at byte {at}, caret {has_caret}");
                assert_nothing_erased(&lines, &case);
            }
        }
    }
}

#[test]
fn several_resizes_in_one_frame_or_across_frames_erase_no_finished_line() {
    let mut random = fastrand::Rng::with_seed(11);
    for has_caret in [false, true] {
        let (_, length) = play(has_caret, &[], 0);
        for _ in 0..1000 {
            let resizes: Vec<_> = (0..random.usize(2..12))
                .map(|_| (random.usize(..length), (random.usize(20..90), random.usize(3..20))))
                .collect();
            let lag = random.usize(..4);
            let (lines, _) = play(has_caret, &resizes, lag);
            let case = format!("{resizes:?}, lag {lag}, caret {has_caret}");
            assert_nothing_erased(&lines, &case);
        }
    }
}

#[test]
fn a_change_of_height_that_leaves_room_for_the_frame_strands_no_row() {
    for has_caret in [false, true] {
        let (calm, length) = play(has_caret, &[], 0);
        for at in (0..length).step_by(7) {
            let (lines, _) = play(has_caret, &[(at, (60, 6)), (at + 150, (60, 20))], 2);
            // A shrink after the last frame cuts the rows below the cursor.
            assert!(calm.starts_with(&lines), "at byte {at}, caret {has_caret}: {lines:#?}");
        }
    }
}

#[test]
fn frames_drawn_for_a_stale_width_lose_and_repeat_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut rig = Rig::new("");
    let mut expected = Vec::new();
    for step in 0..2000 {
        match random.u8(..12) {
            0 => rig.terminal.resize(TermSize::new(random.usize(25..80), 12)),
            1 | 2 => rig.size.columns = rig.terminal.columns(),
            _ => {}
        }
        let line = format!("line{step}{}", "x".repeat(random.usize(..70)));
        let finished = if step < 12 || random.bool() { vec![line.as_str()] } else { Vec::new() };
        rig.paint(&finished, &[&line, "", "composer"], None);
        expected.extend(finished.into_iter().map(str::to_owned));
    }
    let bytes = rig.screen.release(&[], rig.size, Theme::Ansi);
    rig.write(&bytes);
    assert_eq!(rig.lines(), expected);
}

#[test]
fn earlier_output_without_a_line_end_is_kept() {
    let mut rig = Rig::new("unfinished");
    rig.paint(&[], &["live"], None);
    assert_eq!(rig.lines().concat().split_whitespace().collect::<Vec<_>>(), ["unfinished", "live"]);
    assert_eq!(rig.terminal.grid().cursor.point.line, 1);
}
