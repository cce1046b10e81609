//! Keys stay off the screen and out of the prompt history.

use std::fs;

use dshlens_scripted::{Reply, Script};

use crate::support::World;

const REFUSAL: &str = "refused by the script, which got [REDACTED] (upstream_token=[REDACTED])";

#[test]
fn a_key_that_the_provider_echoes_is_hidden_whatever_its_shape_and_source() {
    let mut world = World::new(Script::new().on("denied", [Reply::refuse(401, None)]));
    world.environment.insert("DEEPSEEK_API_KEY", "marzipan".into());
    world.start(&["denied"]).wait_for_words(REFUSAL);

    world.environment.remove("DEEPSEEK_API_KEY");
    let mut terminal = world.start(&["denied"]);
    terminal.wait_selected("Store DEEPSEEK_API_KEY");
    terminal.paste("nougatine");
    terminal.wait_for("•••");
    terminal.submit("");
    terminal.wait_for_words(REFUSAL);
    terminal.wait_idle();
    terminal.quit();
    world.start(&["denied"]).wait_for_words(REFUSAL);
}

#[test]
fn a_key_in_a_prompt_reaches_the_model_but_not_the_history() {
    let prompt = format!("why is ghp_{} refused? password: unknown", "a1B2".repeat(9));
    let world = World::new(Script::new());
    world.ready().turn(&prompt, "Done.");
    assert!(world.model_got(&prompt));
    let history = fs::read_to_string(world.home.join(".local/state/dshlens/history.jsonl"));
    assert!(history.unwrap().contains("why is [REDACTED] refused? password: unknown"));
}
