//! For the tests that generate the plugin's TypeScript declarations, and fail when they are stale.

use std::collections::BTreeMap;
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

/// Every type visited, with all that it refers to.
pub struct Types {
    config: Config,
    declared: BTreeMap<String, String>,
}

impl Default for Types {
    fn default() -> Self {
        Self { config: Config::new().with_large_int("number"), declared: BTreeMap::new() }
    }
}

impl Types {
    /// Declares `T`, and returns how to refer to it.
    pub fn declare<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    /// Compares `plugin/generated/{file}` with `preamble` and these types, or rewrites it.
    pub fn assert_current(&self, file: &str, origin: &str, preamble: &str) {
        let mut source =
            format!("// Generated from {origin} by `cargo xtask plugin`. Do not edit.\n{preamble}");
        for declaration in self.declared.values() {
            source += &format!("\nexport {}\n", declaration.replace(" \n", "\n"));
        }
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../plugin/generated").join(file);
        if std::env::var_os("DSHLENS_REGENERATE").is_some() {
            std::fs::write(&path, &source).expect("the repository is writable");
        }
        let is_current = std::fs::read_to_string(&path).is_ok_and(|committed| committed == source);
        assert!(is_current, "{file} is stale: run `cargo xtask plugin`");
    }
}

impl TypeVisitor for Types {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        let is_declared = T::output_path().is_some();
        if is_declared
            && self.declared.insert(T::ident(&self.config), T::decl(&self.config)).is_none()
        {
            T::visit_dependencies(self);
        }
    }
}
