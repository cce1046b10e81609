//! One long session, the points at which a process in it is killed, and what must outlast them.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use dshlens_scripted::Script;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{BINARY, PATIENCE, World, eventually, say, tools};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Victim {
    Dshlens,
    Dsh,
    Sidecar,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    Boot,
    /// The prompt is on its way into the history and the log.
    Prompt,
    Streaming,
    Command,
    SavingCards,
    Exit,
}

/// With the most milliseconds that the kill comes after the moment begins.
const MOMENTS: [(Moment, u64); 6] = [
    (Moment::Boot, 2000),
    (Moment::Prompt, 10),
    (Moment::Streaming, 300),
    (Moment::Command, 300),
    (Moment::SavingCards, 5),
    (Moment::Exit, 20),
];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Point {
    /// From 1. Turn 0 runs undisturbed.
    pub(crate) turn: usize,
    pub(crate) victim: Victim,
    pub(crate) moment: Moment,
    delay: Duration,
}

/// Each victim at each moment. The seed decides the order and the delays.
pub(crate) fn points(victims: &[Victim]) -> Vec<Point> {
    let seed = std::env::var("DSHLENS_KILL_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let mut pairs: Vec<_> =
        victims.iter().flat_map(|victim| MOMENTS.map(|moment| (*victim, moment))).collect();
    random.shuffle(&mut pairs);
    let point = |(turn, (victim, (moment, most))): (usize, (Victim, (Moment, u64)))| {
        // The sidecar is up in a fraction of DSH's time.
        let most = if (victim, moment) == (Victim::Sidecar, Moment::Boot) { 20 } else { most };
        Point { turn, victim, moment, delay: Duration::from_micros(random.u64(..most * 1000)) }
    };
    (1..).zip(pairs).map(point).collect()
}

pub(crate) fn work(turn: usize) -> String {
    format!("#work {turn}.")
}

pub(crate) fn check(turn: usize) -> String {
    format!("#check {turn}.")
}

/// Fails with five errors that no other turn has.
const CHECK: &str = "touch running-$1; sleep 0.3
    for name in a b c d e; do echo \"t$1.ts(3,1): error TS2304: Cannot find name '$name'.\"; sleep 0.01; done
    exit 2";

pub(crate) struct Story {
    pub(crate) world: World,
}

impl Story {
    pub(crate) fn new(points: &[Point], world: fn(Script) -> World) -> Self {
        let script = (0..=points.len()).fold(Script::new(), |script, turn| {
            let command = format!("sh check.sh {turn}");
            let working = say("Some words. ".repeat(30))
                .call("bash", json!({"command": command, "description": "Run it"}))
                .paced(24, Duration::from_millis(20));
            (script.on(&work(turn), [working, say(format!("Worked {turn}."))]))
                .on(&check(turn), [say(format!("Checked {turn}."))])
        });
        // Started by these names, every process can be told from those of other tests.
        let mut world = world(script);
        world.write("check.sh", CHECK);
        let (dsh, sidecar) = (world.home.join("dsh"), world.home.join("sidecar"));
        symlink(tools().join("bin/dsh"), &dsh).unwrap();
        symlink(BINARY, &sidecar).unwrap();
        world.environment.insert("DSHLENS_DSH", dsh.into());
        world.patch(&json!([{"id": "dshlens", "config": {"binary": sidecar}}]));
        Self { world }
    }

    /// The live processes that name this world, with their command lines. Orphans are among them.
    pub(crate) fn processes(&self) -> Vec<(u32, String)> {
        let listed = Command::new("ps").args(["-Aww", "-o", "pid=,args="]).output().unwrap();
        let home = format!("{}/", self.world.home.display());
        let row = |line: &str| {
            let (pid, command) = line.trim_start().split_once(' ')?;
            Some((pid.parse().ok()?, command.to_owned())).filter(|_| command.contains(&home))
        };
        String::from_utf8_lossy(&listed.stdout).lines().filter_map(row).collect()
    }

    #[track_caller]
    pub(crate) fn pid_of(&self, victim: Victim) -> u32 {
        let home = self.world.home.display();
        let start = match victim {
            Victim::Dshlens => BINARY.to_owned(),
            Victim::Dsh => format!("{home}/dsh --profile"),
            Victim::Sidecar => format!("{home}/sidecar serve"),
        };
        let mut found = None;
        eventually(|| {
            found = self.processes().into_iter().find(|(_, command)| command.starts_with(&start));
            found.is_some()
        });
        found.unwrap_or_else(|| panic!("no {victim:?} among {:?}", self.processes())).0
    }

    #[track_caller]
    pub(crate) fn assert_only_these_stay(&self, pids: &[u32]) {
        let came = eventually(|| self.processes().iter().all(|(pid, _)| pids.contains(pid)));
        assert!(came, "left behind: {:#?}", self.processes());
    }

    /// Lets `begin` set the session going, and kills `pid` at the point.
    pub(crate) fn kill(&self, pid: u32, point: Point, begin: impl FnOnce()) {
        eprintln!("{point:?}");
        let (before, start) = (self.store_state(), Instant::now());
        begin();
        let has_come = || match point.moment {
            Moment::Boot | Moment::Prompt | Moment::Exit => true,
            Moment::Streaming => self.request_with(&work(point.turn)).is_some(),
            Moment::Command => self.world.project.join(format!("running-{}", point.turn)).exists(),
            Moment::SavingCards => self.store_state() != before,
        };
        // A save is over sooner than `eventually` looks twice.
        while !has_come() {
            assert!(start.elapsed() < PATIENCE, "the moment never came");
            sleep(Duration::from_millis(1));
        }
        sleep(point.delay);
        let killed = kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL);
        assert!(killed.is_ok() || point.moment == Moment::Exit, "it had ended by itself");
    }

    /// Changes as soon as a write to the project's board begins.
    fn store_state(&self) -> BTreeSet<(PathBuf, Option<SystemTime>)> {
        let files =
            fs::read_dir(self.world.state_folder().join("boards")).into_iter().flatten().flatten();
        files.map(|file| (file.path(), file.metadata().and_then(|it| it.modified()).ok())).collect()
    }

    /// The saved cards' fingerprints.
    pub(crate) fn saved_cards(&self) -> BTreeSet<String> {
        let board = self.world.board();
        let cards = board["cards"].as_array().unwrap().iter();
        cards.map(|card| card["fingerprint"].as_str().unwrap().to_owned()).collect()
    }

    fn request_with(&self, prompt: &str) -> Option<Vec<String>> {
        let requests = self.world.endpoint.requests();
        let request = requests.iter().rfind(|request| request.offers_tools())?;
        let texts = request.user_texts();
        texts.contains(&prompt).then(|| texts.iter().map(|text| text.to_string()).collect())
    }

    /// Waits until the model is asked this turn's check, with every earlier one before it.
    #[track_caller]
    pub(crate) fn assert_resumed(&self, turn: usize) {
        let asked = || self.request_with(&check(turn));
        assert!(eventually(|| asked().is_some()), "the model was never asked {}", check(turn));
        let mut prompts = asked().unwrap();
        prompts.retain(|text| text.starts_with("#check"));
        assert_eq!(prompts, (0..=turn).map(check).collect::<Vec<_>>());
    }
}
