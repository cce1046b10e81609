//! Model routes and their keys.

use crate::SessionId;

wire! {
    #[derive(PartialEq)]
    pub struct Route {
        pub provider: String,
        pub model: String,
        pub reasoning_effort: Option<String>,
    }

    pub struct ListModels {}

    pub struct Provider {
        pub id: String,
        pub name: String,
        /// Empty until the provider has a key.
        pub models: Vec<Model>,
    }

    pub struct Model {
        pub id: String,
        pub name: String,
        pub reasoning_efforts: Vec<String>,
    }

    /// Switches the session, and makes the route the default for new ones. Replies with the reason
    /// if only the first worked.
    pub struct SelectModel {
        pub session: SessionId,
        pub route: Route,
        /// Whether new sessions start with it too.
        pub as_default: bool,
    }

    /// Replies with the credential that the provider uses, if it uses one.
    pub struct CheckKey {
        pub provider: String,
    }

    pub struct Key {
        pub name: String,
        pub configured: bool,
    }

    /// Every route that Harness can configure, whether or not it is in use.
    pub struct ListRoutes {}

    pub struct RouteSetup {
        pub provider: String,
        pub name: String,
        pub active: bool,
        /// Whether the user can add and remove it.
        pub optional: bool,
        pub key_name: Option<String>,
        /// What Harness calls its sign-in with an account, if it has one.
        #[serde(default)]
        pub sign_in: Option<String>,
        /// Whether that is the only way in.
        #[serde(default)]
        pub has_no_keys: bool,
    }

    /// Asks an OpenAI-compatible server for the ids of its models.
    pub struct DiscoverModels {
        pub base_url: String,
        pub key: Secret,
    }

    pub struct AddRoute {
        pub provider: String,
        pub key_name: String,
        pub key: Secret,
        /// `None` for a provider in Harness's own catalogue.
        pub server: Option<Server>,
    }

    pub struct Server {
        pub base_url: String,
        pub models: Vec<String>,
    }

    pub struct RemoveRoute {
        pub provider: String,
    }

    /// Merges a profile's model settings into this one's. Replies with the rows that it took.
    pub struct ImportRoutes {
        pub profile: String,
    }

    pub struct StoreKey {
        pub name: String,
        pub value: Secret,
    }
}

/// Text that must reach no log or screen.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Secret(pub String);

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Secret(..)")
    }
}
