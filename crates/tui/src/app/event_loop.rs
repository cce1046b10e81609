//! Waits for keys, DSH and the clock, and paints. Keys always go first.

use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use dshlens_term::tty::Tty;
use dshlens_term::{InputReader, Reflow, Screen};

use super::App;
use crate::{Ending, Options, Report, status};

/// DSH's news is painted at most this often; a key is painted at once.
const FRAME_TIME: Duration = Duration::from_millis(16);
/// The most time spent on DSH's messages before keys are read again.
const NEWS_BUDGET: Duration = Duration::from_millis(1);

/// A panic's message, kept until the terminal can show it.
static PANIC: Mutex<Option<String>> = Mutex::new(None);

pub fn run(options: Options) -> io::Result<Report> {
    let mut tty = Tty::open()?;
    let mut screen = Screen::new(Reflow::from_environment());
    let mut app = App::new(options, tty.size(), tty.waker());

    let usual_hook = panic::take_hook();
    let waker = tty.waker();
    panic::set_hook(Box::new(move |panic| {
        if let Ok(mut message) = PANIC.lock() {
            message.get_or_insert_with(|| panic.to_string());
        }
        waker.wake();
    }));
    let driven = panic::catch_unwind(AssertUnwindSafe(|| drive(&mut app, &mut tty, &mut screen)));
    panic::set_hook(usual_hook);

    let ending = match driven {
        Ok(Ok(ending)) => ending,
        Ok(Err(error)) => (tty.ending_signal().map(Ending::Signal))
            .unwrap_or_else(|| Ending::Failed(format!("lost the terminal: {error}"))),
        Err(_) => panicked().unwrap_or(Ending::Quit),
    };
    let draft = app.save_draft();
    // After a hang-up there is no screen left to tidy.
    let _ = tty.write(&screen.release(&app.printer.take_all(), tty.size(), app.state.theme));
    Ok(Report { ending, session: app.shut_down(), draft })
}

fn panicked() -> Option<Ending> {
    let message = PANIC.lock().ok()?.take()?;
    Some(Ending::Failed(format!(
        "internal error: {message}\nThis is a bug in dshlens; please report it."
    )))
}

fn drive(app: &mut App, tty: &mut Tty, screen: &mut Screen) -> io::Result<Ending> {
    let mut keyboard = InputReader::default();
    let mut typed = vec![0; 64 * 1024];
    // The composer is on the screen before DSH is even started.
    paint(app, tty, screen)?;
    app.start_dsh();
    app.preview_resumed_session();
    let mut painted = app.now;
    let mut stale = true;
    let mut more_news = false;
    loop {
        if let Some(ending) =
            tty.ending_signal().map(Ending::Signal).or_else(|| app.ending.take()).or_else(panicked)
        {
            return Ok(ending);
        }
        let repaint = if stale { Some(painted + FRAME_TIME) } else { app.next_repaint(painted) };
        let deadlines =
            [keyboard.deadline(), app.host.pending.next_deadline(), repaint, app.save_draft_at];
        let deadline =
            if more_news { Some(app.now) } else { deadlines.into_iter().flatten().min() };
        let count =
            tty.wait(deadline.map(|at| at.saturating_duration_since(Instant::now())), &mut typed)?;

        app.now = Instant::now();
        let resized = std::mem::replace(&mut app.state.size, tty.size()) != app.state.size;
        app.printer.set_width(app.state.size.text_width());
        let inputs = keyboard.feed(&typed[..count], app.now);
        let due = resized || !inputs.is_empty() || repaint.is_some_and(|at| at <= app.now);
        if !inputs.is_empty() {
            app.save_draft_soon();
        }
        inputs.into_iter().for_each(|input| app.input(input));
        for request in std::mem::take(&mut app.tty_requests) {
            app.run_tty_request(request, tty, screen)?;
        }
        if due {
            paint(app, tty, screen)?;
            painted = app.now;
            stale = false;
        }

        app.save_draft_if_due();

        let budget = Instant::now() + NEWS_BUDGET;
        more_news = false;
        while !more_news && (app.finish_background_work() || app.take_news()) {
            stale = true;
            more_news = Instant::now() >= budget;
            // News can return a prompt to the composer.
            app.save_draft_soon();
        }
    }
}

fn paint(app: &mut App, tty: &mut Tty, screen: &mut Screen) -> io::Result<()> {
    let title = status::window_title(&app.state);
    if title != app.title {
        tty.set_title(&title)?;
        app.title = title;
    }
    let frame = app.live_frame();
    let bytes = screen.paint(&app.printer.take(), frame, app.state.size, app.state.theme);
    tty.write(&bytes)?;
    app.asks.painted();
    Ok(())
}
