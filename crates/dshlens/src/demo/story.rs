//! What the scripted model says and does in the demo.

use std::time::Duration;

use dshlens_scripted::{Reply, Script};
use serde_json::json;

pub(super) const PROMPT: &str = "The cart's tests fail. Find out why and fix it.";

const TEST: &str = "python3 -B -m unittest";
const SOAK: &str = "python3 -B soak.py";
const REVIEW: &str = "Review the coupon fix in cart.py and report what you find.";

const SUMMARY: &str = "\
## Fixed

`total` looked every coupon up in `COUPONS`, so an unknown code raised `KeyError`. It now counts as no discount:

```python
percent = COUPONS.get(coupon, 0)
```

| Test | Before | After |
|---|---|---|
| `test_known_coupon` | passed | passed |
| `test_unknown_coupon` | **error** | passed |

I knew how to run the tests from `AGENTS.md`. Claude Code would not: `/instructions` shows why.

`/diff` shows my change, and `/undo` takes it back.

A reviewer and a soak test are still running: watch them with `/work`.

That is the end of my script. Type `/` to look around, or `/exit` to leave.
";

const VERDICT: &str = "The fix is right, and no caller relied on the `KeyError`.";

const AFTERWARDS: &str = "I am a scripted model and know only one story. \
    Type `/` to see what dshlens can do, or run it without `--demo` to work with a real model.";

pub(super) fn script() -> Script {
    let run_tests = || json!({"command": TEST, "description": "Run the tests"});
    let fix = json!({
        "file_path": "cart.py",
        "old_string": "COUPONS[coupon] if coupon else 0",
        "new_string": "COUPONS.get(coupon, 0)",
    });
    let soak = json!({"command": SOAK, "description": "Soak test", "run_in_background": true});
    let story = [
        spoken()
            .reasoning("The failure itself will say more than the code.")
            .text("I'll run the tests first.")
            .call("bash", run_tests()),
        spoken()
            .text("An unknown coupon raises `KeyError`. Let me see where coupons are used.")
            .call("grep", json!({"pattern": "COUPONS"}))
            .call("read", json!({"file_path": "cart.py"})),
        spoken().call("edit", fix),
        spoken().call("bash", run_tests()),
        spoken()
            .call("subagent", json!({"description": "Review the fix", "prompt": REVIEW}))
            .call("bash", soak),
        spoken().text(SUMMARY),
    ];
    Script::new()
        .opening(story)
        .on(REVIEW, review())
        // Harness wakes the agent with a notice as each of the two ends.
        .on(VERDICT, [spoken().text("The reviewer agrees with the fix.")])
        .on(SOAK, [spoken().text("The soak test has ended; `/work` has its output.")])
        .otherwise(spoken().text(AFTERWARDS))
}

/// Slow enough to be caught at it.
fn review() -> [Reply; 3] {
    let musing =
        |thought: &str| Reply::new().paced(3, Duration::from_millis(90)).reasoning(thought);
    [
        musing("I should read the change itself before I trust the tests that pass with it.")
            .call("read", json!({"file_path": "cart.py"})),
        musing("An empty coupon used to be a special case. Does anything else call `total`?")
            .call("grep", json!({"pattern": "total\\("})),
        musing("An empty code is in no table either, so it still gives no discount.").text(VERDICT),
    ]
}

/// At about a real model's speed.
fn spoken() -> Reply {
    Reply::new().paced(6, Duration::from_millis(18))
}
