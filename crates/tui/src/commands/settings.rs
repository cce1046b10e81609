//! `/settings`: the plugin's settings, which Harness applies and saves.

use dshlens_lens::boards::{SettingField, Settings};
use dshlens_term::{Frame, Input, Key, Line, Role};
use serde_json::Value;

use crate::context::{Context, State};
use crate::views::{Area, Cursor, Flow, TextInput, View, heading};

const READ_ONLY: &str = "Harness's settings service is absent, so these come from the \
    profile's cordis.patch.yml and cannot be changed here.";

/// `/settings [KEY [VALUE]]`.
pub(super) fn run(cx: &mut Context, argument: &str) {
    let (name, value) = argument.split_once([' ', '=']).unwrap_or((argument, ""));
    let fields = fields(cx.state());
    let index = fields.iter().position(|field| field.key.eq_ignore_ascii_case(name));
    match (index, value.trim_matches([' ', '='])) {
        (None, _) if !name.is_empty() => {
            let keys: Vec<&str> = fields.iter().map(|field| field.key.as_str()).collect();
            let text = format!("There is no setting {name}. There are: {}.", keys.join(", "));
            cx.error(&text);
        }
        (Some(index), value) if !value.is_empty() => {
            let key = fields[index].key.clone();
            change(cx, key, parse(value));
        }
        _ => cx.open(SettingsView { cursor: Cursor::at(index.unwrap_or(0)) }),
    }
}

pub(super) fn arguments(state: &State) -> Vec<(String, String)> {
    fields(state).iter().map(|field| (field.key.clone(), field.description.to_owned())).collect()
}

fn fields(state: &State) -> &[SettingField] {
    state.settings.as_ref().map_or(&[], |settings| &settings.fields)
}

/// Whatever is neither a switch nor a number goes as text, to be refused by name.
fn parse(text: &str) -> Value {
    match text.to_lowercase().as_str() {
        "on" | "true" | "yes" => true.into(),
        "off" | "false" | "no" => false.into(),
        _ => text.parse::<i64>().map_or_else(|_| text.into(), Value::from),
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Bool(on) => if *on { "on" } else { "off" }.to_owned(),
        Value::String(text) if text.is_empty() => "unset".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn change(cx: &mut Context, key: String, value: Value) {
    let done = format!("{key} is now {}.", shown(&value));
    match Settings::change(&key, value) {
        Ok(call) => cx.call("change the setting", &call, move |cx, ()| cx.note(&done)),
        Err(why) => cx.error(&format!("Cannot change the setting: {why}")),
    }
}

struct SettingsView {
    cursor: Cursor,
}

impl View for SettingsView {
    fn frame(&self, state: &State, area: Area) -> Frame {
        let fields = fields(state);
        let widest = |cell: fn(&SettingField) -> String| {
            fields.iter().map(|field| Line::plain(cell(field)).width()).max().unwrap_or(0)
        };
        let key_width = widest(|field| field.key.clone()) + 2;
        let value_width = widest(|field| shown(&field.value)).min(area.width / 4);
        let read_only = state.settings.as_ref().is_some_and(|settings| !settings.writable);
        let complaints = fields.iter().filter_map(|field| field.complaint.as_deref());
        let notes: Vec<Line> = (read_only.then_some(READ_ONLY).into_iter().chain(complaints))
            .flat_map(|note| Line::styled(note, Role::Warning).confined(area.width, &Line::new()))
            .collect();
        let list = self.cursor.rows(fields, area.below(1 + notes.len()), |field, style| {
            let role = if field.value == field.default { Role::Plain } else { Role::Accent };
            Line::styled(&field.key, style)
                .fitted(key_width)
                .then(&Line::styled(shown(&field.value), role).fitted(value_width))
                .and(format!("  {}", field.description), Role::Muted)
        });
        let mut rows = [vec![heading("Settings")], list, notes].concat();
        rows.truncate(area.height);
        rows.into()
    }

    fn hint(&self, _: &State) -> String {
        "enter changes · d restores the default · esc closes".to_owned()
    }

    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow {
        let fields = fields(cx.state());
        let (Input::Key(key), Some(field)) = (input, fields.get(self.cursor.index(fields.len())))
        else {
            return Flow::Ignored;
        };
        let SettingField { key: name, value, default, live, .. } = field.clone();
        match (*key, value) {
            (Key::Enter | Key::Char(' ' | 'd'), _) if !live => {
                cx.flash(format!("{name} is set in the web profile's cordis.patch.yml."));
            }
            (Key::Char('d'), _) => change(cx, name, default),
            (Key::Enter | Key::Char(' '), Value::Bool(on)) => change(cx, name, (!on).into()),
            (Key::Enter | Key::Char(' '), value) => {
                let title = format!("{name} (now {})", shown(&value));
                cx.open(TextInput::new(title, "", |cx, text| {
                    if !text.is_empty() {
                        change(cx, name, parse(&text));
                    }
                }));
            }
            (key, _) => return Flow::handled_if(self.cursor.press(key, fields.len())),
        }
        Flow::Handled
    }
}
