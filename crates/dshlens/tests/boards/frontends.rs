//! The boards as a frontend other than the terminal uses them.

use std::sync::mpsc;

use dshlens_errors::{Capture, Exit};
use dshlens_harness::SessionId;
use dshlens_harness::launch::Dsh;
use dshlens_harness::link::Incoming;
use dshlens_harness::protocol::{
    Chunk, CloseSession, Delivery, Hello, Message, Notification, OpenSession, Origin, Prompt,
    ShellCommand, Spills,
};
use dshlens_lens::boards::{Action, Boards, Refusal, Runner, Scope};
use dshlens_scripted::Script;

use crate::support::{World, eventually, say};

/// Hands DSH's news to the boards until `find` finds something in it.
fn pump<T>(dsh: &Dsh, boards: &Boards, find: impl Fn(&Notification) -> Option<T>) -> T {
    let mut found = None;
    assert!(eventually(|| {
        while let (None, Ok(incoming)) = (&found, dsh.inbox.try_recv()) {
            if let Incoming::Notification(news) = incoming {
                boards.hear(&news);
                found = find(&news);
            }
        }
        found.is_some()
    }));
    found.unwrap()
}

#[test]
fn a_stream_from_elsewhere_makes_a_card_that_is_diagnosed_on_the_sessions_last_route() {
    let world = World::new(Script::new().otherwise(say("Declare it.")));
    let (dsh, boards) = (world.launch().start(|| ()).unwrap(), Boards::new(None, || ()));
    dsh.link.call(&Hello {}).unwrap();
    boards.connect(&dsh.link);
    let directory = world.project.display().to_string();
    dsh.link.call(&OpenSession { cwd: directory.clone(), origin: Origin::New }).unwrap();
    let session: SessionId = pump(&dsh, &boards, |news| match news {
        Notification::Opened(opened) => Some(opened.session.clone()),
        _ => None,
    });
    let message = Message { text: "hi".into(), ..Message::default() };
    let prompt = Prompt { session: session.clone(), message, delivery: Delivery::Queue };
    dsh.link.call(&prompt).unwrap();
    pump(&dsh, &boards, |news| {
        matches!(news, Notification::Status(it) if !it.running).then_some(())
    });
    assert_eq!(boards.act(&session, Action::Clear, Scope::Project), Err(Refusal::NotOpen));

    let command = ShellCommand {
        session: session.clone(),
        line: "tsc".into(),
        session_directory: directory.clone(),
        directory,
    };
    let stream = boards.stream(command, Runner::User, Capture::Terminal);
    for text in ["a.ts(1,1): error TS2304: Cannot ", "find name 'x'.\r\n"] {
        let chunk = Chunk { text: text.into(), channel: None, gap_before: false };
        stream.feed(&[chunk], &Spills::default());
    }
    stream.finish(Exit::Code(2));
    let (sender, settled) = mpsc::channel();
    boards.when_settled(&session, move |snapshot| sender.send(snapshot).unwrap());
    let card = settled.recv().unwrap().cards()[0].clone();
    assert_eq!(
        (&*card.title(), card.capture),
        ("TS2304: Cannot find name 'x'.", Capture::Terminal)
    );

    // First while the session is live, and then from its log.
    for requests in [2, 3] {
        boards.diagnose(&session, card.fingerprint, None).unwrap();
        assert!(eventually(|| !boards.snapshot(&session).unwrap().to_json().contains("waiting")));
        let snapshot = boards.snapshot(&session).unwrap();
        assert!(snapshot.diagnoses.is_empty(), "{:?}", snapshot.diagnoses);
        assert_eq!(snapshot.cards()[0].diagnosis.as_deref(), Some("Declare it."));
        let sent = world.endpoint.requests();
        assert_eq!((sent.len(), sent[requests - 1].model()), (requests, sent[0].model()));
        dsh.link.call(&CloseSession { session: session.clone() }).ok();
    }
}
