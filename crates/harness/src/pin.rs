//! The one DSH release that dshlens is tested against and installs.

/// As `dsh --version` prints it.
pub const VERSION: &str = "0.2.1-rc.2";

/// The release whose Web UI needs a patch. It does not change with the pinned version.
pub const VERSION_WITH_BROKEN_WEB_UI: &str = "0.2.1-rc.2";

/// DeepSeek's own Python package, which carries a self-contained DSH.
pub const PACKAGE: &str = "deepseek-harness-runtime-bin";

/// The size of the unpacked wheel, rounded up.
pub(crate) const INSTALLED_MB: u64 = 330;

/// SHA-256 of the wheels for Linux x86-64, Linux arm64, macOS x86-64 and macOS arm64.
const WHEEL_HASHES: [&str; 4] = [
    "0a0a4eb85a22cd9339972e6a5ced77a27ec791353a5b220e3e10b8cdbbdeca39",
    "71ed869e3e9a0e3ea398521730889d2d7e154767834165f1553755818e3f2a78",
    "80614eee24916ce97d692baf8aed3ba146ed00fc2155d266cb0ede98d9354139",
    "96a173abd14141d5328a78791b69729cbfe22fa3e9daf1dc2600d0daa4d6bb28",
];

/// A line for a requirements file that admits only those wheels.
pub fn requirement() -> String {
    let hashes: String = WHEEL_HASHES.map(|hash| format!(" --hash=sha256:{hash}")).concat();
    format!("{PACKAGE}=={}{hashes}\n", VERSION.replace("-rc.", "rc"))
}
