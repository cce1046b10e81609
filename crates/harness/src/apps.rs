//! The apps that DSH ships, beside which the terminal cannot run.

/// DSH makes these itself, each with an app.
pub(crate) const PROFILES: [&str; 5] = ["acp", "headless", "sdk", "sdk-minimal", "web"];
/// Bundles that take DSH's input and output for themselves.
pub(crate) const BUNDLES: [&str; 5] =
    ["/dsh-acp-app", "/dsh-headless", "/dsh-sdk-app", "/dsh-sdk-minimal", "/dsh-web-app"];
