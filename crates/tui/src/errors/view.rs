//! `/errors`: the list of cards, one card in full, and the keys that act on them.

use std::cell::{Cell, RefCell};

use dshlens_errors::{Card, CardId, Status, UnixMillis};
use dshlens_lens::boards::{self, Scope, Snapshot};
use dshlens_term::{Frame, Input, Key, Line, Role};

use super::columns::Columns;
use super::filter::Filter;
use super::{detail, export};
use crate::context::{Action, BoardRequest, Context, DraftEdit, State};
use crate::format;
use crate::views::{Area, Cursor, Dialog, Flow, Scroll, View, edit_line, heading, with_mark};

const MAX_LIST_ROWS: usize = 12;

#[derive(Default)]
pub(super) struct BoardView {
    filter: Filter,
    mode: Mode,
    cursor: RefCell<Cursor>,
    /// The cursor follows this card as the list changes, so a key never acts on another card.
    selected: Cell<Option<CardId>>,
}

#[derive(Default)]
enum Mode {
    #[default]
    List,
    Search,
    Card(CardId, Scroll),
}

impl BoardView {
    pub(super) fn new(search: &str) -> Self {
        let mut view = Self::default();
        view.filter.search.set_text(&format::one_line(search));
        view
    }

    /// The card that is shown in full, unless it has left the board.
    fn opened<'a>(&self, snapshot: &'a Snapshot) -> Option<&'a Card> {
        let Mode::Card(id, _) = self.mode else { return None };
        snapshot.card(id)
    }

    /// The card under the cursor.
    fn pointed<'a>(&self, cards: &[&'a Card]) -> Option<&'a Card> {
        let mut cursor = self.cursor.borrow_mut();
        let moved_to = cards.iter().position(|card| Some(card.fingerprint) == self.selected.get());
        if let Some(index) = moved_to.filter(|index| *index != cursor.index(cards.len())) {
            *cursor = Cursor::at(index);
        }
        let card = cards.get(cursor.index(cards.len())).copied();
        self.selected.set(card.map(|card| card.fingerprint));
        card
    }

    fn move_cursor(&mut self, key: Key, cards: &[&Card]) -> bool {
        let moved = self.cursor.get_mut().press(key, cards.len());
        if moved {
            self.selected.set(None);
            self.pointed(cards);
        }
        moved
    }

    fn start_at_top(&mut self) {
        (self.cursor, self.selected) = Default::default();
    }

    fn title(&self, snapshot: &Snapshot) -> Line {
        let fitting = self.filter.fitting(snapshot);
        let mut title = heading("Errors");
        for status in self.filter.lists(snapshot) {
            let count = fitting.iter().filter(|card| card.status == status).count();
            match status == self.filter.status() {
                true => title.push(format!(" [{count} {status}]"), Role::Plain.bold()),
                false => title.push(format!("  {count} {status} "), Role::Muted),
            }
        }
        if self.filter.scope == Scope::Session {
            title.push(" this session", Role::Warning);
        }
        if let Some(facet) = self.filter.facet {
            title.push(format!(" only {}", facet.name()), Role::Warning);
        }
        title
    }

    fn list_frame(&self, snapshot: &Snapshot, now: UnixMillis, area: Area) -> Frame {
        let root = &snapshot.project;
        let mut frame = Frame::from(vec![self.title(snapshot)]);
        let is_searching = matches!(self.mode, Mode::Search);
        if is_searching || !self.filter.search.is_empty() {
            let mut search = with_mark(self.filter.search.frame(area.width.saturating_sub(2), 1));
            search.caret.take_if(|_| !is_searching);
            frame.append(search);
        }
        let cards = self.filter.listed(snapshot);
        let note =
            |note: String| Line::styled(note, Role::Warning).confined(area.width, &Line::new());
        let mut foot: Vec<Line> = snapshot.notes().into_iter().flat_map(note).collect();
        if let Some(card) = self.pointed(&cards).filter(|_| !is_searching) {
            foot.push(Line::muted(card_keys(card) + " · e exports · c clears"));
        }
        let height = area.below(frame.rows.len() + foot.len()).height.min(MAX_LIST_ROWS);
        let columns = Columns::fit(&cards, root, area.width);
        let rows = (self.cursor.borrow())
            .rows(&cards, Area { height, ..area }, |card, style| columns.row(card, root, style));
        frame.rows.extend(if rows.is_empty() {
            vec![self.why_empty(snapshot, now).clipped(area.width)]
        } else {
            rows
        });
        frame.rows.extend(foot);
        frame.rows.truncate(area.height);
        frame
    }

    fn why_empty(&self, snapshot: &Snapshot, now: UnixMillis) -> Line {
        Line::muted(match (self.filter.status(), &snapshot.passed) {
            _ if self.filter.is_narrowed() => "  Nothing matches.".to_owned(),
            (Status::Active, Some(pass)) => {
                format!("  Healthy. Passed {}: {}", pass.at.ago(now), format::one_line(&pass.check))
            }
            (Status::Active, _) => {
                "  Health is unknown until a test, build or other check passes.".to_owned()
            }
            (status, _) => format!("  No card is {status}."),
        })
    }

    fn search_input(&mut self, input: &Input, cards: &[&Card]) -> Flow {
        match *input {
            Input::Key(Key::Enter) => self.mode = Mode::List,
            Input::Key(Key::Escape | Key::Ctrl('c')) => {
                self.filter.search.take();
                self.mode = Mode::List;
            }
            Input::Key(key @ (Key::Up | Key::Down)) => drop(self.move_cursor(key, cards)),
            _ => {
                self.start_at_top();
                edit_line(&mut self.filter.search, input);
            }
        }
        Flow::Handled
    }

    fn list_key(&mut self, key: Key, snapshot: &Snapshot, cards: &[&Card]) -> Flow {
        match key {
            Key::Char('q') => return Flow::Close,
            Key::Char('/') => self.mode = Mode::Search,
            Key::Enter => self.open_pointed(cards),
            Key::Char('j') => drop(self.move_cursor(Key::Down, cards)),
            Key::Char('k') => drop(self.move_cursor(Key::Up, cards)),
            Key::Char('s') => self.filter.toggle_scope(),
            Key::Char('f') => self.filter.next_facet(snapshot),
            Key::Tab | Key::Right | Key::BackTab | Key::Left => {
                self.filter.change_list(matches!(key, Key::Tab | Key::Right), snapshot);
                self.start_at_top();
            }
            Key::Escape if self.filter.is_narrowed() => self.filter.widen(),
            _ => return Flow::handled_if(self.move_cursor(key, cards)),
        }
        Flow::Handled
    }

    fn open_pointed(&mut self, cards: &[&Card]) {
        if let Some(card) = self.pointed(cards) {
            self.mode = Mode::Card(card.fingerprint, Scroll::default());
        }
    }

    fn reading_key(&mut self, key: Key, cards: &[&Card]) -> Flow {
        match (key, &mut self.mode) {
            (Key::Escape | Key::Enter | Key::Char('q'), _) => self.mode = Mode::List,
            (Key::Left | Key::Right, _) => {
                self.move_cursor(if key == Key::Left { Key::Up } else { Key::Down }, cards);
                self.open_pointed(cards);
            }
            (_, Mode::Card(_, scroll)) => return Flow::handled_if(scroll.press(key)),
            _ => return Flow::Ignored,
        }
        Flow::Handled
    }

    /// Returns `None` for a key that does nothing to a card.
    fn card_key(&mut self, key: Key, card: &Card, cx: &mut Context) -> Option<Flow> {
        let id = card.fingerprint;
        match (key, card.status) {
            (Key::Char('p'), _) => {
                cx.edit_draft(DraftEdit::AddParagraph(card.to_markdown()));
                return Some(Flow::Close);
            }
            (Key::Char('d'), _) => {
                self.mode = Mode::Card(id, Scroll::default());
                cx.push(Action::Board(BoardRequest::Diagnose(id)));
            }
            (Key::Char('r'), Status::Resolved) => change(cx, "reopen", boards::Action::Reopen(id)),
            (Key::Char('r'), _) => change(cx, "resolve", boards::Action::Resolve(id)),
            (Key::Char('i'), Status::Ignored) => {
                change(cx, "unignore", boards::Action::Unignore(id))
            }
            (Key::Char('i'), _) => change(cx, "ignore", boards::Action::Ignore(id)),
            _ => return None,
        }
        Some(Flow::Handled)
    }
}

fn card_keys(card: &Card) -> String {
    let changes = match card.status {
        Status::Resolved => "r reopens · i ignores",
        Status::Ignored => "i unignores",
        _ => "r resolves · i ignores",
    };
    format!("p to prompt · d diagnoses · {changes}")
}

impl View for BoardView {
    fn frame(&self, state: &State, area: Area) -> Frame {
        let Some(snapshot) = &state.board else {
            return vec![heading("Errors"), Line::muted("  Loading the saved cards…")].into();
        };
        let (Some(card), Mode::Card(id, scroll)) = (self.opened(snapshot), &self.mode) else {
            return self.list_frame(snapshot, UnixMillis(state.wall_clock()), area);
        };
        let diagnosis = snapshot.diagnoses.get(id);
        let rows = detail::rows(card, diagnosis, &snapshot.project, state.wall_clock(), area.width);
        let mut rows = scroll.window(&rows, area.below(1).height);
        rows.push(Line::muted(card_keys(card)));
        rows.truncate(area.height);
        rows.into()
    }

    fn hint(&self, state: &State) -> String {
        let is_reading = state.board.as_ref().is_some_and(|it| self.opened(it).is_some());
        let escape = if self.filter.is_narrowed() { "shows all" } else { "closes" };
        match self.mode {
            Mode::Search => "type to search · enter keeps it · esc drops it".to_owned(),
            _ if is_reading => "↑↓ scroll · ←→ other cards · esc goes back".to_owned(),
            _ => format!(
                "enter opens · tab lists · / searches · f filters · s session · esc {escape}"
            ),
        }
    }

    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow {
        let Some(snapshot) = cx.board.clone() else { return Flow::Ignored };
        let cards = self.filter.listed(&snapshot);
        let opened = self.opened(&snapshot);
        let key = match (input, &self.mode) {
            (_, Mode::Search) => return self.search_input(input, &cards),
            (Input::Paste(_), _) => return Flow::Ignored,
            (Input::Key(key), _) => *key,
        };
        let target = opened.or(self.pointed(&cards));
        if let Some(flow) = target.and_then(|card| self.card_key(key, card, cx)) {
            return flow;
        }
        match key {
            Key::Char('e') => export::offer(cx, &snapshot.narrowed(self.filter.scope).into()),
            Key::Char('c') => offer_to_clear(cx, &snapshot, self.filter.scope),
            Key::Char('u') => change(cx, "undo", boards::Action::UndoClear),
            _ if opened.is_some() => return self.reading_key(key, &cards),
            _ => {
                self.mode = Mode::List;
                return self.list_key(key, &snapshot, &cards);
            }
        }
        Flow::Handled
    }
}

fn offer_to_clear(cx: &mut Context, snapshot: &Snapshot, scope: Scope) {
    let counts = snapshot.narrowed(scope).counts;
    let clear = move |action| {
        move |cx: &mut Context| {
            cx.push(Action::Board(BoardRequest::Change("clear", action, scope)));
        }
    };
    let whose = if scope == Scope::Session { "this session's" } else { "the project's" };
    let resolved = format!("Clear {}", format::count(counts.resolved, "resolved card"));
    let dialog = Dialog::new(format!("Clear {whose} cards? In the list, u undoes it."))
        .choice('r', resolved, clear(boards::Action::ClearResolved))
        .choice('a', format!("Clear all: {counts}"), clear(boards::Action::Clear))
        .fallback('n', "Keep them", |_| ());
    cx.open(dialog);
}

fn change(cx: &mut Context, verb: &'static str, action: boards::Action) {
    cx.push(Action::Board(BoardRequest::Change(verb, action, Scope::Project)));
}
