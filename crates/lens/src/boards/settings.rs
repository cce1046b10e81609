//! The settings: their defaults, their ranges and what is wrong with a value.
//!
//! Harness keeps them, and wants a schema when it loads the plugin, before dshlens runs. The plugin
//! builds that from a generated copy of this table.

use dshlens_errors::Limits;
use dshlens_harness::protocol::{ChangeSetting, Configuration};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Settings {
    pub values: SettingValues,
    /// The same, and `binary`, as a form shows them.
    pub fields: Vec<SettingField>,
    /// Whether Harness's Settings service is there to save a change.
    pub writable: bool,
    /// Whether Harness's Storage service is there. Without it no card is saved.
    pub has_storage: bool,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct SettingValues {
    pub enabled: bool,
    pub diagnosis: bool,
    pub explanations: bool,
    pub max_context_lines: usize,
    pub max_active: usize,
    pub max_resolved: usize,
    pub max_ignored: usize,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SettingField {
    pub key: String,
    pub description: &'static str,
    #[serde(skip)]
    pub value: Value,
    #[cfg_attr(test, ts(type = "boolean | number | string"))]
    pub default: Value,
    /// For a number, the least and the most.
    pub range: Option<(u64, u64)>,
    /// Whether it can change while DSH runs. Harness lets a page change no other.
    pub live: bool,
    /// Why the configured value is not the one in force.
    #[serde(skip)]
    pub complaint: Option<String>,
}

#[rustfmt::skip]
fn defaults() -> Vec<SettingField> {
    let limits = Limits::default();
    let number = |key, default: usize, range, description| {
        SettingField { range: Some(range), ..SettingField::new(key, default, description) }
    };
    let binary = SettingField::new("binary", "", "The dshlens that the Web UI starts, if not the one on PATH");
    vec![
        SettingField::new("enabled", true, "Make error cards from the output of commands"),
        SettingField::new("diagnosis", true, "Let you send a card to the model for a diagnosis"),
        SettingField::new("explanations", true, "Show a one-line explanation of common causes"),
        number("maxContextLines", limits.max_context_lines, (0, 200), "Lines of output on a new card"),
        number("maxActive", limits.max_active, (1, 1000), "Active cards in a project"),
        number("maxResolved", limits.max_resolved, (0, 1000), "Resolved cards in a project"),
        number("maxIgnored", limits.max_ignored, (1, 1000), "Ignored cards in a project"),
        SettingField { live: false, ..binary },
    ]
}

impl Settings {
    /// A value that does not fit gives a complaint and the default.
    pub fn of(configuration: &Configuration) -> Self {
        let mut fields = defaults();
        for field in &mut fields {
            let Some(value) = configuration.values.get(&field.key) else { continue };
            match field.check(value) {
                Ok(()) => field.value = value.clone(),
                Err(complaint) => field.complaint = Some(complaint),
            }
        }
        let values = fields.iter().map(|field| (field.key.clone(), field.value.clone())).collect();
        let values = serde_json::from_value(values).expect("each value has its field's type");
        Self {
            values,
            fields,
            writable: configuration.writable,
            has_storage: configuration.has_storage,
        }
    }

    /// The call that sets `key`, or why it cannot have this value.
    pub fn change(key: &str, value: Value) -> Result<ChangeSetting, String> {
        let field = defaults().into_iter().find(|field| field.key == key);
        let field = field.ok_or_else(|| format!("there is no setting {key}"))?;
        if !field.live {
            return Err(format!("{key} is set only in a profile's cordis.patch.yml"));
        }
        field.check(&value)?;
        Ok(ChangeSetting { key: field.key, value })
    }
}

impl SettingValues {
    pub(super) fn limits(self) -> Limits {
        let mut limits = Limits::default();
        limits.max_context_lines = self.max_context_lines;
        limits.max_active = self.max_active;
        limits.max_resolved = self.max_resolved;
        limits.max_ignored = self.max_ignored;
        limits
    }
}

impl SettingField {
    fn new(key: &str, default: impl Into<Value>, description: &'static str) -> Self {
        let default = default.into();
        Self {
            key: key.to_owned(),
            description,
            value: default.clone(),
            default,
            range: None,
            live: true,
            complaint: None,
        }
    }

    fn check(&self, value: &Value) -> Result<(), String> {
        let (fits, wanted) = match self.range {
            Some((least, most)) => (
                value.as_u64().is_some_and(|number| (least..=most).contains(&number)),
                format!("a whole number from {least} to {most}"),
            ),
            None if self.default.is_boolean() => (value.is_boolean(), "true or false".to_owned()),
            None => (value.is_string(), "text".to_owned()),
        };
        if fits { Ok(()) } else { Err(format!("{} takes {wanted}, not {value}", self.key)) }
    }
}

#[test]
fn the_plugins_typescript_is_current() {
    let mut types = dshlens_harness::typescript::Types::default();
    types.declare::<SettingField>();
    types.declare::<SettingValues>();
    let table = serde_json::to_string_pretty(&defaults()).unwrap();
    let preamble = format!("\nexport const SETTINGS: SettingField[] = {table};\n");
    types.assert_current("settings.ts", "crates/lens/src/boards/settings.rs", &preamble);
}
