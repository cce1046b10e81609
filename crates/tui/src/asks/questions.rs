//! The agent's questions, one after another. A plan review is one of them.

use std::collections::BTreeSet;

use dshlens_harness::link::RequestId;
use dshlens_harness::protocol::{Answer, Choice, Question, Questions};
use dshlens_term::editor::Editor;
use dshlens_term::{Frame, Input, Key, Line, Role, markdown, text};

use super::asker;
use crate::context::{Action, Context, State};
use crate::views::{Area, Cursor, Flow, View, edit_line, with_mark};

/// The pointer, a number, a tick box and the gap before a description.
const OPTION_MARGIN: usize = 11;
const PRINTED_ABOVE: &str = "The question is printed above.";

pub(crate) fn ask(cx: &mut Context, id: RequestId, asked: Questions) {
    if asked.questions.is_empty() {
        return cx.answer(id, &[(); 0]);
    }
    let asker = asker(cx, &asked.session);
    let form = Form {
        id,
        asker,
        questions: asked.questions,
        answers: Vec::new(),
        draft: Draft::default(),
        earlier: Vec::new(),
        later: Vec::new(),
    };
    cx.push(Action::Ask(Some(id), Box::new(form)));
}

struct Form {
    id: RequestId,
    asker: String,
    /// The current question's index is the number of answers so far.
    questions: Vec<Question>,
    answers: Vec<Answer>,
    draft: Draft,
    /// The drafts of the answered questions, and of those that were left by going back.
    earlier: Vec<Draft>,
    later: Vec<Draft>,
}

#[derive(Default)]
struct Draft {
    cursor: Cursor,
    ticked: BTreeSet<usize>,
    own_words: Editor,
    /// The digit that has just picked an option. If typing goes on, it began an answer instead.
    digit: Option<char>,
}

impl Draft {
    fn toggle(&mut self, index: usize) {
        if !self.ticked.remove(&index) {
            self.ticked.insert(index);
        }
    }
}

/// The option that a number key stands for.
fn numbered(key: char, count: usize) -> Option<usize> {
    (key.to_digit(10)? as usize).checked_sub(1).filter(|index| *index < count)
}

impl Form {
    fn go_back(&mut self) {
        if let Some(previous) = self.earlier.pop() {
            self.answers.pop();
            self.later.push(std::mem::replace(&mut self.draft, previous));
        }
    }

    fn question(&self) -> &Question {
        &self.questions[self.answers.len()]
    }

    fn confirm(&mut self, cx: &mut Context) -> Flow {
        let question = self.question();
        let custom =
            Some(self.draft.own_words.text().trim().to_owned()).filter(|text| !text.is_empty());
        let mut picked = self.draft.ticked.clone();
        if custom.is_none() && picked.is_empty() {
            picked.insert(self.draft.cursor.index(question.options.len()));
        }
        let options = picked.into_iter().filter_map(|index| question.options.get(index));
        let selected: Vec<String> = options.map(|option| option.label.clone()).collect();
        if selected.is_empty() && custom.is_none() {
            return Flow::Handled;
        }
        self.answers.push(Answer { id: question.id.clone(), selected, custom });
        let next = self.later.pop().unwrap_or_default();
        self.earlier.push(std::mem::replace(&mut self.draft, next));
        if self.answers.len() < self.questions.len() {
            return Flow::Handled;
        }
        cx.answer(self.id, &self.answers);
        Flow::Close
    }
}

impl View for Form {
    fn overflow(&mut self, area: Area) -> Vec<Line> {
        let question = &mut self.questions[self.answers.len()];
        // A plan is read at length, so it goes where it can be scrolled.
        let mut source = question.detail.take().unwrap_or_default();
        if text_rows(question, area.width).len() > text_room(question, area)
            && question.question != PRINTED_ABOVE
        {
            source = format!(
                "{source}\n\n{}",
                std::mem::replace(&mut question.question, PRINTED_ABOVE.to_owned())
            );
        }
        markdown::render(&source, Role::Plain, area.width)
    }

    fn frame(&self, _: &State, area: Area) -> Frame {
        let question = self.question();
        let draft = &self.draft;
        let mut title = question.header.clone().unwrap_or_else(|| format!("{} asks", self.asker));
        if self.questions.len() > 1 {
            title += &format!(" ({} of {})", self.answers.len() + 1, self.questions.len());
        }
        let mut rows = vec![Line::styled(title, Role::Warning.bold())];
        rows.extend(text_rows(question, area.width).into_iter().take(text_room(question, area)));

        let writing = !draft.own_words.is_empty() && !question.multi_select;
        let list = Area { focused: area.focused && !writing, ..area.below(rows.len() + 1) };
        let options: Vec<_> = question.options.iter().enumerate().collect();
        rows.extend(draft.cursor.rows(&options, list, |(index, option), style| {
            let tick = match (question.multi_select, draft.ticked.contains(index)) {
                (false, _) => "",
                (true, false) => "[ ] ",
                (true, true) => "[x] ",
            };
            let description = option.description.as_ref().map(|text| format!("  {text}"));
            Line::styled(format!("{}. {tick}{}", index + 1, option.label), style)
                .and(description.unwrap_or_default(), Role::Muted)
        }));

        // A description that its row cut short is repeated whole.
        let selected = question.options.get(draft.cursor.index(options.len()));
        if let Some(Choice { label, description: Some(text) }) = selected
            && text::width(label) + text::width(text) + OPTION_MARGIN > area.width
        {
            let margin = Line::plain("    ");
            let whole = margin.clone().and(text, Role::Muted).confined(area.width, &margin);
            rows.extend(whole.into_iter().take(area.height.saturating_sub(rows.len() + 1)));
        }

        let mut own_words = with_mark(
            draft.own_words.frame(area.width.saturating_sub(2), area.below(rows.len()).height),
        );
        if draft.own_words.is_empty() {
            own_words.rows[0].push(
                if options.is_empty() { "Your answer" } else { "or answer in your own words" },
                Role::Muted,
            );
        }
        own_words.caret = own_words.caret.filter(|_| area.focused);
        let mut frame = Frame::from(rows);
        frame.append(own_words);
        frame
    }

    fn draft(&self) -> String {
        let given = self.answers.iter().filter_map(|answer| answer.custom.as_deref());
        given.chain([self.draft.own_words.text()]).collect::<Vec<_>>().join("\n").trim().to_owned()
    }

    fn hint(&self, _: &State) -> String {
        let ticks = if self.question().multi_select { "space ticks · " } else { "" };
        let numbers = if self.question().options.is_empty() { "" } else { "a number picks · " };
        let back = if self.answers.is_empty() { "" } else { "← back · " };
        format!("{numbers}{ticks}enter answers · {back}esc dismisses")
    }

    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow {
        let count = self.question().options.len();
        let multi_select = self.question().multi_select;
        let draft = &mut self.draft;
        let digit = draft.digit.take();
        match *input {
            Input::Key(Key::Left) if draft.own_words.before_cursor().is_empty() => self.go_back(),
            Input::Key(Key::Char(key))
                if draft.own_words.is_empty()
                    && (multi_select || digit.is_none())
                    && let Some(index) = numbered(key, count) =>
            {
                draft.cursor.move_to(index);
                draft.digit = Some(key);
                if multi_select {
                    draft.toggle(index);
                }
            }
            Input::Key(Key::Char(key)) if let Some(digit) = digit => {
                if multi_select {
                    draft.toggle(draft.cursor.index(count));
                }
                draft.own_words.complete(0, &format!("{digit}{key}"));
            }
            Input::Key(Key::Enter) => return self.confirm(cx),
            Input::Key(Key::Escape) => {
                cx.restore_text(&self.draft());
                cx.answer(self.id, &None::<()>);
                return Flow::Close;
            }
            Input::Key(Key::Char(' '))
                if multi_select && count > 0 && draft.own_words.is_empty() =>
            {
                draft.toggle(draft.cursor.index(count));
            }
            Input::Key(key @ (Key::Up | Key::Down)) => drop(draft.cursor.press(key, count)),
            _ => drop(edit_line(&mut draft.own_words, input)),
        }
        Flow::Handled
    }
}

fn text_rows(question: &Question, width: usize) -> Vec<Line> {
    question
        .question
        .lines()
        .flat_map(|line| Line::plain(line).confined(width, &Line::new()))
        .collect()
}

/// The rows left after the title, some options and the answer's row.
fn text_room(question: &Question, area: Area) -> usize {
    area.below(question.options.len().min(3) + 2).height
}
