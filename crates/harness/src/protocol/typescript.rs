//! Generates the plugin's declarations of the protocol, and fails when they are stale.

use std::collections::BTreeMap;

use ts_rs::TS;

use crate::typescript::Types;

#[derive(Default)]
pub(super) struct Declarations {
    types: Types,
    tables: BTreeMap<&'static str, String>,
}

impl Declarations {
    pub(super) fn method<P: TS + 'static, R: TS + 'static>(
        &mut self,
        table: &'static str,
        name: &str,
    ) {
        let params = self.types.declare::<P>();
        let reply = self.types.declare::<R>();
        let row = format!("  \"{name}\": {{ params: {params}; reply: {reply} }};\n");
        self.tables.entry(table).or_default().push_str(&row);
    }
}

#[test]
fn the_plugins_declarations_are_current() {
    let mut declarations = Declarations::default();
    super::declare_calls(&mut declarations);
    super::declare_notifications(&mut declarations);
    super::declare_requests(&mut declarations);

    let mut preamble = format!(
        "\nexport const PROTOCOL = {};\nexport const RELEASE = {:?};\n",
        super::VERSION,
        env!("CARGO_PKG_VERSION"),
    );
    for (table, rows) in &declarations.tables {
        preamble += &format!("\nexport interface {table} {{\n{rows}}}\n");
    }
    declarations.types.assert_current("protocol.ts", "crates/harness/src/protocol", &preamble);
}
