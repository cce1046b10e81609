//! The system's Chromium, through Playwright. Selectors are Playwright's.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{World, eventually};
use crate::ui::{Ui, plugin_source};

pub(crate) const BADGE: &str = ".dl-badge";
pub(crate) const PANEL: &str = "role=dialog[name='dshlens']";
const COMPOSER: &str = "[contenteditable=true][role=textbox]";
const CHROMIUMS: [&str; 3] =
    ["chromium", "chromium-browser", "/Applications/Chromium.app/Contents/MacOS/Chromium"];

pub(crate) struct Browser {
    driver: RefCell<(Child, BufReader<ChildStdout>)>,
}

pub(crate) struct Page<'a> {
    browser: &'a Browser,
    index: Value,
}

impl Browser {
    pub(crate) fn new(world: &World) -> Self {
        Self::with_locale(world, "en-US")
    }

    pub(crate) fn with_locale(world: &World, locale: &str) -> Self {
        let chromium = CHROMIUMS.into_iter().find_map(|name| which::which(name).ok());
        let options = json!({"locale": locale, "reducedMotion": "reduce", "viewport": {"width": 1280, "height": 800}});
        let mut driver = (world.command(which::which("node").expect("the tests need Node")))
            .arg(plugin_source().join("tests/browser-driver.mjs"))
            .arg(chromium.expect("Chromium is not installed: run `cargo xtask setup`"))
            .arg(options.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(driver.stdout.take().unwrap());
        Self { driver: RefCell::new((driver, answers)) }
    }

    /// A new tab, past DSH's welcome.
    pub(crate) fn open(&self, ui: &Ui) -> Page<'_> {
        let page = self.open_bare(ui);
        page.wait(BADGE);
        page
    }

    /// A new tab, which need not show the HUD.
    pub(crate) fn open_bare(&self, ui: &Ui) -> Page<'_> {
        let page =
            Page { browser: self, index: self.call(&Value::Null, "open", &json!([])).unwrap() };
        page.call("goto", json!([ui.url]));
        page
    }

    fn call(&self, page: &Value, method: &str, args: &Value) -> Result<Value, String> {
        let (driver, answers) = &mut *self.driver.borrow_mut();
        let call = json!({"page": page, "method": method, "args": args});
        writeln!(driver.stdin.as_ref().unwrap(), "{call}").unwrap();
        let line = answers.lines().next().expect("the browser's driver has ended").unwrap();
        let mut answer: Value = serde_json::from_str(&line).unwrap();
        match answer["error"].as_str() {
            Some(error) => Err(error.to_owned()),
            None => Ok(answer["result"].take()),
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let thrown =
            (!std::thread::panicking()).then(|| self.call(&Value::Null, "thrown", &json!([])));
        // Waiting closes its input, at which it closes the browser.
        let _ = self.driver.get_mut().0.wait();
        assert_eq!(thrown.unwrap_or(Ok(json!([]))), Ok(json!([])), "a page threw");
    }
}

impl Page<'_> {
    #[track_caller]
    pub(crate) fn call(&self, method: &str, args: Value) -> Value {
        match self.browser.call(&self.index, method, &args) {
            Ok(result) => result,
            Err(error) => {
                let page =
                    self.browser.call(&self.index, "outline", &json!([])).unwrap_or_default();
                panic!("{method} {args}: {error}\nThe page holds:\n{}", page.as_str().unwrap_or(""))
            }
        }
    }

    #[track_caller]
    pub(crate) fn click(&self, selector: &str) {
        self.call("click", json!([selector]));
    }

    #[track_caller]
    pub(crate) fn click_button(&self, name: &str) {
        self.click(&format!("role=button[name={name:?}s]"));
    }

    #[track_caller]
    pub(crate) fn click_tab(&self, name: &str) {
        self.click(&format!(".dl >> role=tab[name=/^{name}/]"));
    }

    #[track_caller]
    pub(crate) fn fill(&self, selector: &str, text: &str) {
        self.call("fill", json!([selector, text]));
    }

    pub(crate) fn press(&self, key: &str) {
        self.call("keyboard.press", json!([key]));
    }

    #[track_caller]
    pub(crate) fn wait(&self, selector: &str) {
        self.call("waitForSelector", json!([selector]));
    }

    /// Waits until the element holds `text`, with any run of white space as one space.
    #[track_caller]
    pub(crate) fn wait_text(&self, selector: &str, text: &str) {
        let came = eventually(|| self.text(selector).contains(text));
        assert!(came, "{selector} never held {text:?}: {}", self.text(selector));
    }

    #[track_caller]
    pub(crate) fn text(&self, selector: &str) -> String {
        let text = self.call("innerText", json!([selector]));
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn count(&self, selector: &str) -> u64 {
        self.call("count", json!([selector])).as_u64().unwrap()
    }

    /// Left, top, width and height.
    pub(crate) fn bounds(&self, selector: &str) -> [f64; 4] {
        let bounds = self.call("box", json!([selector]));
        ["x", "y", "width", "height"].map(|side| bounds[side].as_f64().unwrap().round())
    }

    pub(crate) fn drag(&self, from: [f64; 2], to: [f64; 2]) {
        self.call("mouse.move", json!(from));
        self.call("mouse.down", json!([]));
        self.call("mouse.move", json!([to[0], to[1], {"steps": 3}]));
        self.call("mouse.up", json!([]));
    }

    #[track_caller]
    pub(crate) fn prompt(&self, text: &str) {
        self.click(COMPOSER);
        self.call("keyboard.insertText", json!([text]));
        self.press("Enter");
    }

    #[track_caller]
    pub(crate) fn turn(&self, prompt: &str, last_words: &str) {
        self.prompt(prompt);
        self.wait(&format!("text={last_words}"));
    }

    /// The session that the HUD follows.
    pub(crate) fn session(&self) -> String {
        self.call("session", json!([])).as_str().unwrap().to_owned()
    }

    pub(crate) fn open_settings(&self) {
        self.click_button("Account menu");
        self.click("role=menuitem[name=/^Settings/]");
        self.click_button("dshlens");
    }

    /// All of dshlens's text has a contrast of 4.5:1, in dark and in light.
    #[track_caller]
    pub(crate) fn assert_readable(&self) {
        for (scheme, body) in
            [("dark", "body[data-ds-dark-theme]"), ("light", "body:not([data-ds-dark-theme])")]
        {
            self.call("emulateMedia", json!([{"colorScheme": scheme}]));
            self.wait(body);
            let mut texts = self.call("contrasts", json!([])).as_array().unwrap().clone();
            assert!(!texts.is_empty(), "dshlens shows no text");
            texts.retain(|text| text["ratio"].as_f64().unwrap() < 4.5);
            assert!(texts.is_empty(), "too faint in {scheme}: {}", json!(texts));
        }
    }

    /// With `DSHLENS_SCREENSHOTS` set to a folder, saves the page there in light and dark.
    pub(crate) fn screenshot(&self, name: &str) {
        let Ok(folder) = std::env::var("DSHLENS_SCREENSHOTS") else { return };
        for scheme in ["dark", "light"] {
            self.call("emulateMedia", json!([{"colorScheme": scheme}]));
            let path = format!("{folder}/{name}-{scheme}.png");
            self.call("screenshot", json!([{"path": path, "animations": "disabled"}]));
        }
    }
}
