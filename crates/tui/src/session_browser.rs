//! Browses sessions by directory, title and content. It opens at once and fills as DSH answers.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use dshlens_harness::SessionId;
use dshlens_harness::log::Store;
use dshlens_harness::protocol::{
    ListSessions, Origin, ReadTitles, RenameSession, SearchSessions, SessionSummary,
};
use dshlens_term::editor::Editor;
use dshlens_term::{Frame, Input, Key, Line, Role};

use crate::context::{Action, Context, State};
use crate::format;
use crate::views::{Area, Cursor, Flow, TextInput, View, edit_line, heading, with_mark};

const TITLES_PER_CALL: usize = 8;
const MAX_ROWS: usize = 12;

#[derive(Default)]
struct List {
    cwd: String,
    everywhere: bool,
    query: Editor,
    cursor: Cursor,
    /// Each with the time at which it was last written, newest first. `None` until DSH answers.
    sessions: Option<Vec<(SessionSummary, u64)>>,
    /// `None` for a session that never got a prompt.
    titles: HashMap<SessionId, Option<String>>,
    /// The search that `snippets` answers.
    searched: (String, bool),
    snippets: HashMap<SessionId, String>,
    /// Whether a call is in flight.
    loading: bool,
    closed: bool,
}

#[derive(Clone)]
struct Browser(Rc<RefCell<List>>);

pub(crate) fn open(cx: &mut Context, query: &str) {
    let mut list =
        List { cwd: cx.cwd().to_string_lossy().into_owned(), loading: true, ..List::default() };
    list.query.set_text(query);
    let browser = Browser(Rc::new(RefCell::new(list)));
    cx.open(browser.clone());
    cx.try_call(&ListSessions {}, move |cx, listed| {
        let listed = listed.unwrap_or_else(|error| {
            cx.error(&format!("Cannot list the sessions: {error}"));
            Vec::new()
        });
        let sessions = by_last_write(listed, &Store::in_home(&cx.options.launch.home));
        browser.loaded(cx, |list| list.sessions = Some(sessions));
    });
}

pub(crate) fn ask_for_title(
    cx: &mut Context,
    session: SessionId,
    current: &str,
    then: impl FnOnce(&mut Context, String) + 'static,
) {
    cx.open(TextInput::new("Rename the session", current, |cx, title| {
        set_title(cx, session, title, then)
    }));
}

pub(crate) fn set_title(
    cx: &mut Context,
    session: SessionId,
    title: String,
    then: impl FnOnce(&mut Context, String) + 'static,
) {
    cx.call("rename the session", &RenameSession { session, title }, then);
}

/// DSH tells only when a session began; its log's file tells when it was last used.
fn by_last_write(sessions: Vec<SessionSummary>, store: &Store) -> Vec<(SessionSummary, u64)> {
    let directories: BTreeSet<&str> = sessions.iter().map(|session| session.cwd.as_str()).collect();
    let written: HashMap<SessionId, u64> = (directories.into_iter())
        .flat_map(|cwd| store.sessions_in(Path::new(cwd)))
        .filter_map(|log| {
            Some((log.header.id, log.modified.duration_since(UNIX_EPOCH).ok()?.as_millis() as u64))
        })
        .collect();
    let dated = |session: SessionSummary| {
        let time = written.get(&session.id).copied().unwrap_or(session.created_at);
        (session, time)
    };
    let mut sessions: Vec<_> = sessions.into_iter().map(dated).collect();
    sessions.sort_by_key(|(_, time)| Reverse(*time));
    sessions
}

impl List {
    fn in_scope(&self) -> impl Iterator<Item = &(SessionSummary, u64)> {
        self.sessions
            .iter()
            .flatten()
            .filter(|(session, _)| self.everywhere || session.cwd == self.cwd)
    }

    fn title(&self, id: &SessionId) -> Option<&str> {
        self.titles.get(id)?.as_deref()
    }

    fn search(&self) -> (String, bool) {
        (self.query.text().trim().to_owned(), self.everywhere)
    }

    fn snippet(&self, id: &SessionId) -> Option<&String> {
        self.snippets.get(id).filter(|_| self.searched == self.search())
    }

    fn shown(&self) -> Vec<&(SessionSummary, u64)> {
        let query = self.query.text().to_lowercase();
        let matches = |id: &SessionId| {
            let title = self.title(id).map(str::to_lowercase);
            title.is_some_and(|title| {
                self.snippet(id).is_some()
                    || query.split_whitespace().all(|word| title.contains(word))
            })
        };
        self.in_scope().filter(|(session, _)| matches(&session.id)).collect()
    }

    fn selected(&self) -> Option<SessionId> {
        let shown = self.shown();
        shown.get(self.cursor.index(shown.len())).map(|(session, _)| session.id.clone())
    }

    fn details(&self, state: &State, session: &SessionSummary, time: u64) -> String {
        let is_open = state.session_id().as_ref() == Some(&session.id);
        let details = [
            Some(if is_open {
                "open here".to_owned()
            } else {
                format::age(time, state.wall_clock())
            }),
            self.everywhere.then(|| format::home_relative(Path::new(&session.cwd))),
            session
                .parent
                .as_ref()
                .map(|parent| format!("fork of {}", self.title(parent).unwrap_or(&parent.0))),
            self.snippet(&session.id).map(|snippet| format!("“{}”", format::one_line(snippet))),
        ];
        details.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

impl Browser {
    fn loaded(&self, cx: &mut Context, update: impl FnOnce(&mut List)) {
        update(&mut self.0.borrow_mut());
        self.0.borrow_mut().loading = false;
        self.load_more(cx);
    }

    /// Makes the next call that the list needs: more titles, and then the search.
    fn load_more(&self, cx: &mut Context) {
        let mut list = self.0.borrow_mut();
        let untitled = list
            .in_scope()
            .map(|(session, _)| &session.id)
            .filter(|id| !list.titles.contains_key(id));
        let sessions: Vec<SessionId> = untitled.take(TITLES_PER_CALL).cloned().collect();
        let search = list.search();
        let is_searched = search.0.is_empty() || search == list.searched;
        if list.loading || list.closed || (sessions.is_empty() && is_searched) {
            return;
        }
        list.loading = true;
        let browser = self.clone();
        let cwd = (!list.everywhere).then(|| list.cwd.clone());
        drop(list);
        if !sessions.is_empty() {
            return cx.try_call(&ReadTitles { sessions: sessions.clone() }, move |cx, titles| {
                // Without its title a session can still be resumed by its id.
                let titles = titles
                    .unwrap_or_else(|_| sessions.iter().map(|id| Some(id.0.clone())).collect());
                let titles = titles.into_iter().chain(std::iter::repeat(None));
                browser.loaded(cx, |list| list.titles.extend(sessions.into_iter().zip(titles)));
            });
        }
        cx.try_call(&SearchSessions { query: search.0.clone(), cwd }, move |cx, hits| {
            let hits = hits.unwrap_or_else(|error| {
                cx.flash(format!("Only titles are searched: {error}"));
                Vec::new()
            });
            let snippets = hits.into_iter().map(|hit| (hit.session, hit.snippet)).collect();
            browser.loaded(cx, |list| (list.searched, list.snippets) = (search, snippets));
        });
    }

    fn close(&self, cx: &mut Context, picked: Option<SessionId>) -> Flow {
        self.0.borrow_mut().closed = true;
        match picked {
            None if cx.session.is_none() => cx.push(Action::OpenSession(Origin::New)),
            Some(id) if cx.session_id().as_ref() != Some(&id) => {
                cx.leave_session("Switch", |cx| cx.push(Action::OpenSession(Origin::Resume(id))))
            }
            _ => {}
        }
        Flow::Close
    }

    fn rename(&self, cx: &mut Context, id: SessionId) {
        let browser = self.clone();
        let title = self.0.borrow().title(&id).unwrap_or_default().to_owned();
        ask_for_title(cx, id.clone(), &title, move |_, title| {
            drop(browser.0.borrow_mut().titles.insert(id, Some(title)))
        });
    }
}

impl View for Browser {
    fn frame(&self, state: &State, area: Area) -> Frame {
        let list = self.0.borrow();
        let scope = if list.everywhere {
            "every directory".to_owned()
        } else {
            format::home_relative(Path::new(&list.cwd))
        };
        let loading = if list.loading { " · reading…" } else { "" };
        let mut frame = Frame::from(vec![
            heading("Sessions").and(format!(" in {scope}{loading}"), Role::Muted),
        ]);
        frame.append(with_mark(list.query.frame(area.width.saturating_sub(2), 1)));
        let shown = list.shown();
        let room = Area { height: area.below(2).height.min(MAX_ROWS), ..area };
        frame.rows.extend(list.cursor.rows(&shown, room, |(session, time), style| {
            let title = Line::styled(list.title(&session.id).unwrap_or_default(), style);
            title
                .fitted((area.width * 2 / 5).min(48))
                .and(format!("  {}", list.details(state, session, *time)), Role::Muted)
        }));
        if shown.is_empty() && !list.loading {
            frame.rows.push(Line::muted("  No session found."));
        }
        frame
    }

    fn hint(&self, _: &State) -> String {
        let scope = if self.0.borrow().everywhere { "this directory" } else { "all directories" };
        format!("type to search · enter resumes · tab {scope} · ctrl-r renames · esc")
    }

    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow {
        let selected = self.0.borrow().selected();
        let count = self.0.borrow().shown().len();
        match (input, selected) {
            (Input::Key(Key::Escape | Key::Ctrl('c')), _) => return self.close(cx, None),
            (Input::Key(Key::Enter), Some(id)) => return self.close(cx, Some(id)),
            (Input::Key(Key::Ctrl('r')), Some(id)) => self.rename(cx, id),
            (Input::Key(Key::Tab), _) => self.0.borrow_mut().everywhere ^= true,
            (Input::Key(key), _) if self.0.borrow_mut().cursor.press(*key, count) => {}
            _ => {
                let mut list = self.0.borrow_mut();
                let before = list.query.text().to_owned();
                edit_line(&mut list.query, input);
                if list.query.text() != before {
                    list.cursor = Cursor::default();
                }
            }
        }
        self.load_more(cx);
        Flow::Handled
    }
}
