//! The active list above the finished one. Both stay in view, however many rows they have.

use std::cell::RefCell;

use dshlens_lens::work::{Id, MAX_FINISHED, Row};
use dshlens_term::{Frame, Input, Key, Line, Role};

use super::rows::{self, Table};
use super::{detail, stop};
use crate::context::{Context, State};
use crate::views::{Area, Cursor, Flow, View, heading};

/// The cells that a list's pointer takes.
const POINTER: usize = 2;

#[derive(Default)]
pub(super) struct List {
    /// Rows come, go and move by themselves. A key acts on the item that the pointer was drawn at.
    selected: RefCell<Option<Id>>,
    /// Of the active list and of the finished one.
    cursors: RefCell<[Cursor; 2]>,
}

impl List {
    /// Puts the pointer on the selected item, else on the first, and returns which list that is in.
    fn settle(&self, lists: &[Vec<Row>; 2]) -> Option<usize> {
        let mut selected = self.selected.borrow_mut();
        let places = || {
            let lists = lists.iter().enumerate();
            lists.flat_map(|(list, rows)| {
                rows.iter().enumerate().map(move |(index, row)| (list, index, &row.item.id))
            })
        };
        let found = places().find(|(_, _, id)| selected.as_ref() == Some(*id));
        let (list, index, id) = found.or_else(|| places().next())?;
        *selected = Some(id.clone());
        self.cursors.borrow_mut()[list].move_to(index);
        Some(list)
    }

    /// For a hint or a key that comes before the first frame.
    fn select_something(&self, state: &State) {
        if self.selected.borrow().is_none() {
            self.settle(&lists(state));
        }
    }

    fn move_pointer(&mut self, key: Key, lists: &[Vec<Row>; 2]) -> bool {
        let Some(list) = self.settle(lists) else { return false };
        let all = lists.concat();
        let length = lists[list].len();
        let first = if list == 0 { 0 } else { lists[0].len() };
        let within = &mut self.cursors.get_mut()[list];
        let mut across = Cursor::at(first + within.index(length));
        let index = match key {
            Key::PageUp | Key::PageDown if within.press(key, length) => {
                first + within.index(length)
            }
            _ if across.press(key, all.len()) => across.index(all.len()),
            _ => return false,
        };
        *self.selected.get_mut() = Some(all[index].item.id.clone());
        true
    }

    fn active_rows(&self, active: &[Row], state: &State, area: Area) -> Vec<Line> {
        let width = area.width.saturating_sub(POINTER);
        let has_room = lines_wanted(active, area.width) <= area.height;
        let is_tall = |row: &Row| has_room && rows::wants_two_lines(row.item, area.width);
        let drawn = self.cursors.borrow()[0].rows(active, area, |row, style| match is_tall(row) {
            true => rows::first_line(*row, style, state, width),
            false => rows::one_line(*row, style, state, width),
        });
        let mut second_lines = active.iter().map(|row| {
            is_tall(row).then(|| Line::plain("  ").then(&rows::second_line(*row, state, width)))
        });
        drawn
            .into_iter()
            .flat_map(|line| [Some(line), second_lines.next().flatten()])
            .flatten()
            .collect()
    }
}

impl View for List {
    fn frame(&self, state: &State, area: Area) -> Frame {
        let lists = lists(state);
        let selected = self.settle(&lists);
        let [active, finished] = &lists;
        let within =
            |list, height| Area { height, focused: area.focused && selected == Some(list), ..area };

        let running = super::running(state).unwrap_or_else(|| "nothing is running".to_owned());
        let mut lines = vec![heading("Work").and(format!(" · {running}"), Role::Muted)];
        if selected.is_none() {
            let empty = Line::muted("  Subagents, background jobs and workflows appear here.");
            lines.extend(empty.confined(area.width, &Line::plain("  ")));
            lines.truncate(area.height);
            return lines.into();
        }
        let room = area.below(1).height;
        let height = match (active.len(), finished.len()) {
            (0, _) => 0,
            (_, 0) => room,
            // Too low for both: the list with the pointer gets it all.
            _ if room < 4 && selected == Some(0) => room,
            _ if room < 4 => 0,
            (active, finished) => {
                let share = if selected == Some(1) { room * 2 / 3 } else { room / 3 };
                let least = if room < 6 { 2 } else { 3 };
                let wanted = share.max(least).max(room.saturating_sub(2 * active));
                room - wanted.min(1 + finished).min(room - 2)
            }
        };
        if height > 0 {
            lines.extend(self.active_rows(active, state, within(0, height)));
        }
        if let (false, left @ 1..) = (finished.is_empty(), area.height.saturating_sub(lines.len()))
        {
            if left > 1 {
                lines.push(finished_heading(state));
            }
            let table = Table::new(finished, state, area.width.saturating_sub(POINTER));
            let area = within(1, area.height - lines.len());
            let cursor = &self.cursors.borrow()[1];
            lines.extend(cursor.rows(finished, area, |row, style| table.row(*row, style, state)));
        }
        lines.into()
    }

    fn hint(&self, state: &State) -> String {
        self.select_something(state);
        match self.selected.borrow().as_ref().and_then(|id| state.work_item(id)) {
            Some(item) if item.is_active() => "↑↓ · enter opens · x stops · esc closes",
            Some(_) => "↑↓ · enter opens · esc closes",
            None => "esc closes",
        }
        .to_owned()
    }

    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow {
        let Input::Key(key) = *input else { return Flow::Ignored };
        self.select_something(cx);
        match (key, self.selected.get_mut().clone()) {
            (Key::Char('q'), _) => return Flow::Close,
            (Key::Enter | Key::Right, Some(id)) => detail::open(cx, id),
            (Key::Char('x') | Key::Ctrl('x'), Some(id)) => stop::offer(cx, &id),
            _ => return Flow::handled_if(self.move_pointer(key, &lists(cx))),
        }
        Flow::Handled
    }

    fn is_animated(&self, state: &State) -> bool {
        state.work_counts().total() > 0
    }
}

fn lists(state: &State) -> [Vec<Row<'_>>; 2] {
    state.work().map(|work| [work.active(), work.finished()]).unwrap_or_default()
}

fn lines_wanted(rows: &[Row], width: usize) -> usize {
    rows.len() + rows.iter().filter(|row| rows::wants_two_lines(row.item, width)).count()
}

fn finished_heading(state: &State) -> Line {
    let heading = Line::styled("Finished", Role::Plain.bold());
    match state.work().is_some_and(|work| work.has_dropped()) {
        true => heading.and(format!(" · the latest {MAX_FINISHED}"), Role::Muted),
        false => heading,
    }
}
