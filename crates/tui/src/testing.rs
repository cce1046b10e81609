//! Runs features without DSH or a terminal. It carries out the actions that print, open and call,
//! and keeps the others for the test to look at.

use std::time::Duration;

use dshlens_harness::launch::Launch;
use dshlens_harness::link::CallError;
use dshlens_lens::Session;
use dshlens_term::{Input, Key, Line, Size};
use serde_json::{Value, json};

use crate::context::{Action, Area, Context, Phase, PluginCall, Print, State, View};
use crate::{Options, Start, commands};

pub(crate) struct Bench {
    pub(crate) state: State,
    pub(crate) printed: Vec<String>,
    pub(crate) flash: Option<String>,
    /// The actions that only the app can carry out.
    pub(crate) actions: Vec<Action>,
    views: Vec<Box<dyn View>>,
    calls: Vec<PluginCall>,
}

impl Bench {
    /// An idle session `s1` in `/project`, in a window of 80 by 24.
    pub(crate) fn new() -> Self {
        let launch = Launch {
            profile: "dshlens".into(),
            program: "dsh".into(),
            home: "/nowhere".into(),
            cwd: "/project".into(),
            patches: Vec::new(),
            environment: None,
        };
        let options = Options {
            launch,
            handshake_deadline: Duration::ZERO,
            start: Start::New,
            prompt: None,
            flags: Default::default(),
            state_folder: None,
            demo: false,
            yes: false,
        };
        let opened = json!({
            "session": "s1", "cwd": "/project", "route": {"provider": "lab", "model": "small"},
            "running": false, "commands": [], "projections": {}, "history": [], "work": [],
        });
        let mut state = State::new(options, Size { columns: 80, rows: 24 });
        state.session = Some(Session::open(serde_json::from_value(opened).unwrap(), 0).0);
        state.phase = Phase::Ready;
        Self {
            state,
            printed: Vec::new(),
            flash: None,
            actions: Vec::new(),
            views: Vec::new(),
            calls: Vec::new(),
        }
    }

    pub(crate) fn session(&mut self) -> &mut Session {
        self.state.session.as_mut().unwrap()
    }

    /// Runs one of dshlens's own commands, such as `/model small`.
    pub(crate) fn command(&mut self, line: &str) {
        let (command, argument) = commands::find_own(line).unwrap();
        self.run(|cx| (command.run)(cx, argument));
    }

    pub(crate) fn run<T>(&mut self, feature: impl FnOnce(&mut Context) -> T) -> T {
        let (result, actions) = Context::collect(&self.state, feature);
        self.carry_out(actions);
        result
    }

    /// Gives a key to the view on top.
    pub(crate) fn press(&mut self, key: Key) {
        let input = Input::Key(key);
        let view = self.views.last_mut().expect("no view is open");
        let (flow, actions) = Context::collect(&self.state, |cx| view.input(&input, cx));
        if flow.closes(&input) {
            self.views.pop();
        }
        self.carry_out(actions);
    }

    /// Types `text` and presses enter.
    pub(crate) fn enter(&mut self, text: &str) {
        text.chars().for_each(|letter| self.press(Key::Char(letter)));
        self.press(Key::Enter);
    }

    /// The view on top with its hint, or nothing if none is open.
    pub(crate) fn screen(&self) -> String {
        let Some(view) = self.views.last() else { return String::new() };
        let area = Area { width: self.state.size.text_width(), height: 20, focused: true };
        let rows = view.frame(&self.state, area).rows;
        let rows = rows.iter().map(|row| row.clipped(area.width).text().trim_end().to_owned());
        rows.chain([view.hint(&self.state)]).collect::<Vec<_>>().join("\n")
    }

    /// Answers the oldest open call, which must be of `method`, and returns its parameters.
    pub(crate) fn reply(&mut self, method: &str, reply: Value) -> Value {
        self.settle(method, Ok(reply))
    }

    pub(crate) fn refuse(&mut self, method: &str, message: &str) -> Value {
        let error = CallError::Refused { name: "Error".to_owned(), message: message.to_owned() };
        self.settle(method, Err(error))
    }

    pub(crate) fn has_no_calls(&self) -> bool {
        self.calls.is_empty()
    }

    fn settle(&mut self, method: &str, reply: Result<Value, CallError>) -> Value {
        assert_eq!(self.calls.first().map(|call| call.method), Some(method));
        let PluginCall { params, then, .. } = self.calls.remove(0);
        let reply = reply.map(|reply| serde_json::value::to_raw_value(&reply).unwrap());
        self.run(|cx| then(cx, reply));
        params
    }

    fn carry_out(&mut self, actions: Vec<Action>) {
        for action in actions {
            match action {
                Action::Print(Print::Block(rows)) => {
                    self.printed.extend(rows.iter().map(Line::text));
                }
                Action::Print(Print::Note(text) | Print::Warning(text) | Print::Error(text)) => {
                    self.printed.push(text);
                }
                Action::Flash(text) => self.flash = text,
                Action::Open(view) | Action::Ask(_, view) => self.views.push(view),
                Action::Call(call) => self.calls.push(call),
                Action::Background(job) => {
                    (job.work)(None);
                    self.run(|cx| (job.then)(cx, ()));
                }
                Action::LeaveSession { leave, .. } => self.run(|cx| leave(cx, ())),
                other => self.actions.push(other),
            }
        }
    }
}
