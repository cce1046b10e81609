//! Every stored case: a layout, and what the real agents loaded there.
//! `cargo xtask conform --record FILE` measures a new one.

use std::path::Path;

use crate::project::BINARY;
use crate::rig::{self, AGENTS, Case, Stage};

#[test]
fn predictions_equal_what_the_real_agents_loaded() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/instructions/cases");
    let paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() >= 100);
    let mut faults = Vec::new();
    for path in paths {
        let stage = Stage::lay(&Case::read(&path).unwrap()).unwrap();
        // The stored layouts were measured with these.
        for agent in &AGENTS[..3] {
            let column =
                rig::column(Path::new(BINARY), &stage, agent, &stage.prediction_flags()).unwrap();
            let fault = rig::fault(
                &stage,
                &column,
                "predicted",
                stage.case.expect.get(*agent).map(Vec::as_slice),
            );
            faults.extend(fault.map(|fault| format!("{}, {agent}: {fault}", path.display())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
