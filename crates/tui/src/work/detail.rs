//! One opened item: a local child's live transcript with a line for follow-ups, a job's output, a
//! provider-managed child's final message, or a workflow's members.

use std::cell::RefCell;

use dshlens_harness::SessionId;
use dshlens_harness::protocol::{Delivery, PromptChild, ReadChild};
use dshlens_lens::work::{Child, Id, Inside, Item, Kind};
use dshlens_term::editor::Editor;
use dshlens_term::{Frame, Input, Key, Line, Role};

use super::body::Body;
use super::{rows, stop};
use crate::context::{Action, Context, State};
use crate::format;
use crate::views::{Area, Flow, Scroll, View, with_mark};

const MAX_DRAFT_ROWS: usize = 3;

struct Detail {
    id: Id,
    scroll: Scroll,
    body: RefCell<Body>,
}

pub(super) fn open(cx: &mut Context, id: Id) {
    let mut scroll = Scroll::default();
    match (cx.work_item(&id).map(|item| &item.kind), id.clone()) {
        // A final message is read from its start, and everything else is followed.
        (Some(Kind::Child(Child { inside: Inside::Managed { .. }, .. })), _) => {}
        (Some(Kind::Child(Child { inside: Inside::Unread, .. })), Id::Child(child)) => {
            scroll.press(Key::End);
            let read = ReadChild { child: child.clone() };
            cx.call("read the subagent's log", &read, move |cx, log| {
                super::change(cx, move |work| work.child_read(&child, &log));
            });
        }
        _ => drop(scroll.press(Key::End)),
    }
    cx.open(Detail { id, scroll, body: RefCell::default() });
}

fn follow_up(cx: &mut Context, parent: SessionId, child: SessionId, delivery: Delivery) {
    let text = cx.follow_ups.get(&child).map_or("", Editor::text).to_owned();
    edit_follow_up(cx, child.clone(), |draft| *draft = Editor::default());
    if text.trim().is_empty() {
        return;
    }
    let prompt = PromptChild { parent, child: child.clone(), text: text.clone(), delivery };
    cx.try_call(&prompt, move |cx, sent| {
        if let Err(error) = sent {
            cx.error(&format!("The follow-up was not sent: {error}"));
            edit_follow_up(cx, child, move |draft| {
                let typed_since = draft.take();
                draft.set_text(format!("{text} {typed_since}").trim_end());
            });
        }
    });
}

fn edit_follow_up(cx: &mut Context, child: SessionId, edit: impl FnOnce(&mut Editor) + 'static) {
    cx.push(Action::EditFollowUp(child, Box::new(edit)));
}

impl Detail {
    /// The parent and the child, if the item takes follow-ups.
    fn address(&self, state: &State) -> Option<(SessionId, SessionId)> {
        let item = state.work_item(&self.id).filter(|item| item.agent().is_some())?;
        let Id::Child(child) = &self.id else { return None };
        Some((item.owner.clone()?, child.clone()))
    }

    fn draft_frame(&self, state: &State, area: Area) -> Frame {
        let Some((_, child)) = self.address(state) else { return Frame::default() };
        let width = area.width.saturating_sub(2);
        let height = MAX_DRAFT_ROWS.min(area.height / 4);
        with_mark(match state.follow_ups.get(&child) {
            Some(draft) if !draft.is_empty() => draft.frame(width, height.max(1)),
            _ => Frame {
                rows: vec![Line::muted("Send it a follow-up")],
                ..Editor::default().frame(width, 1)
            },
        })
    }
}

impl View for Detail {
    fn frame(&self, state: &State, area: Area) -> Frame {
        let Some(item) = state.work_item(&self.id) else {
            return vec![Line::muted("This work is no longer kept.")].into();
        };
        let mut lines = header(item, state, area.width);
        lines.truncate((area.height / 3).max(1));
        let draft = self.draft_frame(state, area);
        let gap = (area.height >= 12).then(Line::new);
        let gaps = gap.iter().count() * (1 + usize::from(!draft.rows.is_empty()));
        let height = area.height.saturating_sub(lines.len() + draft.rows.len() + gaps);
        lines.extend(gap.clone());
        if height > 0 {
            let body =
                self.body.borrow_mut().window(item, state, &self.scroll, (area.width, height));
            lines.extend(body.into_iter().take(height));
        }
        lines.extend(gap.filter(|_| !draft.rows.is_empty()));
        let mut frame = Frame::from(lines);
        frame.append(draft);
        frame
    }

    fn hint(&self, state: &State) -> String {
        let is_active = state.work_item(&self.id).is_some_and(Item::is_active);
        let is_wide = state.size.text_width() >= 70;
        match (self.address(state).is_some(), is_active) {
            (true, true) if is_wide => {
                "↑↓ scroll · enter sends · ctrl-s steers · ctrl-x stops · esc goes back"
            }
            (true, true) => "enter sends · ctrl-x stops · esc back",
            (true, false) => "↑↓ scroll · enter sends · esc goes back",
            (false, true) => "↑↓ scroll · x stops · esc goes back",
            (false, false) => "↑↓ scroll · esc goes back",
        }
        .to_owned()
    }

    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow {
        let width = cx.size.text_width().saturating_sub(2);
        match (input, self.address(cx)) {
            (Input::Key(Key::Escape | Key::Ctrl('c')), _) => return Flow::Close,
            (Input::Key(Key::Ctrl('x')), _) | (Input::Key(Key::Char('x')), None) => {
                stop::offer(cx, &self.id)
            }
            (Input::Key(Key::Char('q') | Key::Left), None) => return Flow::Close,
            (Input::Key(key), None) => return Flow::handled_if(self.scroll.press(*key)),
            (Input::Paste(_), None) => return Flow::Ignored,
            (Input::Key(Key::Enter), Some((parent, child))) => {
                self.scroll.press(Key::End);
                follow_up(cx, parent, child, Delivery::Queue);
            }
            (Input::Key(Key::CtrlEnter | Key::Ctrl('s')), Some((parent, child))) => {
                self.scroll.press(Key::End);
                follow_up(cx, parent, child, Delivery::Steer);
            }
            (Input::Paste(text), Some((_, child))) => {
                let text = text.clone();
                edit_follow_up(cx, child, move |draft| _ = draft.paste(&text));
            }
            (&Input::Key(key), Some((_, child))) => {
                let is_empty = cx.follow_ups.get(&child).is_none_or(Editor::is_empty);
                let scrolls = matches!(key, Key::Up | Key::Down | Key::PageUp | Key::PageDown)
                    || (matches!(key, Key::Home | Key::End) && is_empty);
                if scrolls {
                    self.scroll.press(key);
                } else {
                    edit_follow_up(cx, child, move |draft| _ = draft.press(key, width));
                }
            }
        }
        Flow::Handled
    }

    fn is_animated(&self, state: &State) -> bool {
        state.work_item(&self.id).is_some_and(Item::is_active)
    }
}

/// The name, then every fact that a row may have had to drop.
fn header(item: &Item, state: &State, width: usize) -> Vec<Line> {
    let name = rows::mark(item, state).and(rows::label(item), Role::Accent.bold());
    let rows::Facts { identity, doing } = rows::facts(item, state);
    let route = item.agent().and_then(|agent| agent.route.as_ref());
    let more = match &item.kind {
        Kind::Child(_) => route.map(|route| format!("via {}", route.provider)),
        Kind::Job(job) => job.detail.clone(),
        Kind::Workflow(workflow) => workflow.description.clone(),
    };
    let facts = identity.into_iter().chain(doing).map(|fact| fact.line.clipped(width / 2));
    let mut line = Line::new();
    for fact in facts.chain(more.map(|more| Line::muted(format::one_line(&more)))) {
        line.push(if line.is_empty() { "  " } else { " · " }, Role::Muted);
        line.append(&fact);
    }
    let indent = Line::plain("  ");
    [name.clipped(2 * width).confined(width, &indent), line.confined(width, &indent)].concat()
}
