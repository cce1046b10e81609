//! Reads long text without adding it to the scrollback.

use std::cell::RefCell;

use dshlens_term::{Frame, Input, Key, Line, Role};

use super::{Area, Flow, Scroll, View, heading};
use crate::context::{Context, State};

/// Draws a page for a width. Rows that are wider are broken.
pub(crate) type Page = Box<dyn Fn(usize) -> Vec<Line>>;

pub(crate) struct Pager {
    title: String,
    pages: Vec<Page>,
    current: usize,
    /// What the left and right keys lead to.
    neighbours: &'static str,
    scroll: Scroll,
    /// The current page's rows, and the width that they were drawn for.
    drawn: RefCell<Option<(usize, Vec<Line>)>>,
}

impl Pager {
    pub(crate) fn new(
        title: impl Into<String>,
        page: impl Fn(usize) -> Vec<Line> + 'static,
    ) -> Self {
        Self::with_pages(title, vec![Box::new(page)])
    }

    /// Opens on the last page.
    pub(crate) fn with_pages(title: impl Into<String>, pages: Vec<Page>) -> Self {
        let current = pages.len().saturating_sub(1);
        Self {
            title: title.into(),
            pages,
            current,
            neighbours: "older, newer",
            scroll: Scroll::default(),
            drawn: RefCell::default(),
        }
    }

    /// Opens on the first page.
    pub(crate) fn of_files(title: impl Into<String>, pages: Vec<Page>) -> Self {
        Self { current: 0, neighbours: "files", ..Self::with_pages(title, pages) }
    }

    fn turn(&mut self, step: isize) {
        if let Some(page) =
            self.current.checked_add_signed(step).filter(|page| *page < self.pages.len())
        {
            self.current = page;
            self.drawn = RefCell::default();
            self.scroll.press(Key::Home);
        }
    }
}

impl View for Pager {
    fn frame(&self, _: &State, area: Area) -> Frame {
        let mut title = heading(&self.title);
        if self.pages.len() > 1 {
            title.push(format!(" {} of {}", self.current + 1, self.pages.len()), Role::Muted);
        }
        let mut drawn = self.drawn.borrow_mut();
        drawn.take_if(|(width, _)| *width != area.width);
        let (_, rows) = drawn.get_or_insert_with(|| {
            let rows =
                self.pages.get(self.current).map(|page| page(area.width)).unwrap_or_default();
            (area.width, rows.iter().flat_map(|row| row.split(area.width)).collect())
        });
        [vec![title], self.scroll.window(rows, area.below(1).height)].concat().into()
    }

    fn hint(&self, _: &State) -> String {
        let turning = if self.pages.len() > 1 {
            format!("←→ {} · ", self.neighbours)
        } else {
            String::new()
        };
        format!("↑↓ scroll · {turning}esc closes")
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Flow {
        match *input {
            Input::Key(Key::Char('q') | Key::Ctrl('o')) => return Flow::Close,
            Input::Key(Key::Left) => self.turn(-1),
            Input::Key(Key::Right) => self.turn(1),
            Input::Key(key) => return Flow::handled_if(self.scroll.press(key)),
            Input::Paste(_) => return Flow::Ignored,
        }
        Flow::Handled
    }
}
