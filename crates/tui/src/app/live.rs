//! The live region: what is still changing, then whatever takes the keys, then the status line.
//!
//! Rows are short and unpadded, with no borders, so that a resize has little to rewrap.

use std::time::{Duration, Instant};

use dshlens_term::{Frame, Line, Role};

use super::App;
use crate::context::State;
use crate::views::{Area, View};
use crate::{cards, progress, status};

/// The cursor returns to an empty composer this long after the last output.
const OUTPUT_PAUSE: Duration = Duration::from_millis(400);
const MAX_PREVIEW_ROWS: usize = 10;

impl App {
    pub(super) fn live_frame(&mut self) -> Frame {
        // One row stays free, so the region's top never scrolls out of reach.
        let mut room = self.state.size.rows.saturating_sub(3).max(1);
        let mut controls = Frame::default();
        let height = if self.views.is_empty() { room.saturating_sub(3) } else { room * 2 / 3 };
        let overflow = self.asks.overflow(self.area_above_hint(height, true));
        self.printer.block(overflow);
        if let Some(ask) = self.asks.front() {
            let focused = self.ask_has_focus();
            let hint = if focused {
                ask.hint(&self.state)
            } else {
                self.asks.hint_without_focus(self.now)
            };
            controls = self.framed(ask, height, focused, &hint);
            controls.rows.push(Line::new());
        }
        let area = Area {
            width: self.state.size.text_width(),
            height: room.saturating_sub(controls.rows.len()).max(1),
            focused: !self.ask_has_focus(),
        };
        let mut beneath = match self.views.last() {
            Some(view) => {
                self.framed(view.as_ref(), area.height, area.focused, &view.hint(&self.state))
            }
            None if !self.asks.is_empty() && self.composer.editor.is_empty() => Frame::default(),
            None => self.composer.frame(&self.state, area),
        };
        if !area.focused || self.output_is_flowing() {
            beneath.caret = None;
        }
        controls.append(beneath);
        room = room.saturating_sub(controls.rows.len());

        let mut progress = self.progress_rows(room);
        progress.drain(..progress.len().saturating_sub(room));
        progress.push(Line::new());
        let mut frame = Frame::from(progress);
        frame.append(controls);
        frame.rows.push(self.status_line());
        frame
    }

    /// When the frame will change by itself, if it will.
    pub(super) fn next_repaint(&self, painted: Instant) -> Option<Instant> {
        let animated = self.asks.is_empty()
            && (self.is_busy()
                || self.views.last().is_some_and(|view| view.is_animated(&self.state)));
        let armed = self.asks.armed_at().filter(|at| *at > painted);
        [animated.then_some(painted + State::TICK), armed].into_iter().flatten().min()
    }

    fn status_line(&self) -> Line {
        if let Some(flash) = &self.flash {
            return Line::styled(flash, Role::Warning);
        }
        let facts = status::Facts {
            is_busy: self.is_busy(),
            is_asking: !self.asks.is_empty(),
            has_view: !self.views.is_empty(),
        };
        status::line(&self.state, facts)
    }

    /// A frame without a caret survives any resize, so the caret is hidden while it is not needed.
    fn output_is_flowing(&self) -> bool {
        self.is_busy()
            && self.composer.editor.is_empty()
            && self.views.is_empty()
            && self.last_output.is_some_and(|last| self.now < last + OUTPUT_PAUSE)
    }

    fn area_above_hint(&self, height: usize, focused: bool) -> Area {
        Area {
            width: self.state.size.text_width(),
            height: height.saturating_sub(1).max(1),
            focused,
        }
    }

    fn framed(&self, view: &dyn View, height: usize, focused: bool, hint: &str) -> Frame {
        let mut frame = view.frame(&self.state, self.area_above_hint(height, focused));
        frame.rows.push(Line::muted(hint));
        frame
    }

    fn progress_rows(&mut self, room: usize) -> Vec<Line> {
        let mut rows = self.printer.preview(MAX_PREVIEW_ROWS.min(room / 2));
        let mut section = |lines: Vec<Line>| {
            rows.extend((!lines.is_empty()).then(Line::new).into_iter().chain(lines));
        };
        let (taken, queued) =
            progress::waiting_rows(&self.state, self.unsent.texts(), self.is_busy());
        section(taken);
        if let Some(session) = self.state.session.as_ref().filter(|_| self.asks.is_empty()) {
            let calls = session.transcript.running_calls().iter();
            section(
                calls
                    .flat_map(|run| cards::running(run, &session.cwd, self.state.size.text_width()))
                    .collect(),
            );
        }
        if let Some(command) = &self.own_command {
            section(cards::running(&command.run, "", self.state.size.text_width()));
        }
        section(self.board_news.rows(self.state.size.text_width()));
        let is_active = self.is_busy() && self.asks.is_empty();
        let activity = progress::activity_row(&self.state, self.own_command.is_some());
        section(activity.filter(|_| is_active).into_iter().chain(queued).collect());
        rows
    }
}
