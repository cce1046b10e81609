//! Asking the model about a card.

use std::sync::Mutex;

use dshlens_scripted::{Endpoint, Gate, Reply, Request, Script};

use crate::rig::{BoardKeys, add_plugin, fails_with};
use crate::support::{World, bash, keys, say};

fn is_diagnosis(request: &Request) -> bool {
    request.body["system"].to_string().contains("You diagnose one error")
}

#[test]
fn one_key_press_makes_one_redacted_request_and_a_failure_leaves_the_card() {
    let script = Script::new().on("go", [bash("python3 -B app.py"), say("Ran.")]);
    let answer = Gate::default();
    let slow = say("**Start** the \x1b[2Jdatabase.").wait(&answer);
    let replies =
        Mutex::new([Reply::refuse(500, None), slow, Reply::refuse(401, None)].into_iter());
    let mut world = World::new(Script::new());
    world.endpoint = Endpoint::start(move |request| match is_diagnosis(request) {
        true => replies.lock().unwrap().next().unwrap(),
        false => script.answer(request),
    })
    .unwrap();
    world.environment.insert("DEEPSEEK_BASE_URL", world.endpoint.url().into());
    world.write("app.py", "raise OSError('no postgres://shop:hunter2secret@db/shop')\n");
    let asked = || world.endpoint.requests().into_iter().filter(is_diagnosis).collect::<Vec<_>>();

    let terminal = world.ready();
    terminal.turn("go", "Ran.");
    terminal.submit("/model deepseek-v4-pro");
    terminal.wait_for("Now using deepseek-v4-pro");
    terminal.open_board("");
    terminal.wait_selected("OSError");
    terminal.send(keys::ENTER);
    terminal.wait_for("Status      active");
    assert!(asked().is_empty());

    terminal.send("d");
    terminal.wait_for("No diagnosis: ");
    terminal.wait_for("Status      active");
    terminal.send("ddd");
    terminal.wait_for("Asking the model…");
    // The keys before this one have been handled once it shows.
    terminal.send("i");
    terminal.wait_for("Status      ignored");
    answer.open();
    terminal.wait_for("The model's diagnosis\nStart the ");
    let [_, request] = &asked()[..] else { panic!("{} requests", asked().len()) };
    let body = request.body.to_string();
    assert!(body.contains("OSError: no postgres://shop:") && !body.contains("hunter2"), "{body}");
    assert!(!request.offers_tools() && request.user_texts().len() == 1);
    assert_eq!(request.model(), "deepseek-v4-pro");

    terminal.send("d");
    terminal.wait_for("No diagnosis: ");
    assert!(terminal.screen().contains("The model's diagnosis\nStart the "));
    assert!(!terminal.raw().contains("\x1b[2J"));
}

#[test]
fn without_the_llm_service_only_diagnosis_fails() {
    let mut world = World::new(Script::new().on("go", [bash(&fails_with("a")), say("Ran.")]));
    // No agent runs without that service, so it is hidden from dshlens's plugin alone.
    add_plugin(
        &mut world,
        "export const apply = (ctx) => void ctx.on('tools/result', () => {
           const row = [...ctx.get('loader').entries()].find((row) => row.options.id === 'dshlens');
           const value = (name) => (name === 'llm' ? undefined : ctx.get(name));
           Object.defineProperty(row.fiber.ctx, 'get', { value, configurable: true });
         });",
    );
    let terminal = world.ready();
    terminal.turn("go", "Ran.");
    terminal.open_board("");
    terminal.wait_selected("TS2304");
    terminal.send("d");
    terminal.wait_for("No diagnosis: this needs Harness's llm service, which is absent");
    terminal.send("r");
    terminal.wait_for("marked as resolved");
}
