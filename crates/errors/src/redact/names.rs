//! What a name, such as `DB_PASSWORD`, `--api-key` or `sortKey`, says about its value.

/// How sure a name is, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Kind {
    /// The name has other meanings too, as `key` and `auth` have.
    Ambiguous,
    /// A secret that a machine makes, so a plain word is none.
    Token,
    /// A secret that a user chooses, so any text may be one.
    Password,
}

/// These count at the end of a longer word too, as in `PGPASSWORD` and `apptoken`.
const PASSWORD_ENDINGS: &str = "password passwords passwd passphrase passcode passwort";
const TOKEN_ENDINGS: &str = "secret token credential credentials apikey accesskey secretkey privatekey \
    appkey authkey sessionid sessid authorization";

const PASSWORD_WORDS: &str = "pwd pw pswd psk dbpass storepass keypass deststorepass srcstorepass \
    sshpass requirepass masterauth passin passout dbpwd userpwd mnemonic contrasena senha userpass";
const TOKEN_WORDS: &str = "pat jwt creds bearer totp pass";
const AMBIGUOUS_WORDS: &str = "key keys auth tokens secrets session sid sig signature hmac \
    salt pepper cookie cookies csrf xsrf sk ak tok cred apikeys license login";

const FOREIGN_PASSWORDS: &str = "密码 密碼 口令 パスワード 비밀번호 пароль Пароль";
const FOREIGN_TOKENS: &str = "密钥 秘钥 私钥 金鑰 令牌 トークン";

/// Words that make the `key` after them a credential.
const KEY_PURPOSES: &str = "api access secret private priv signing sign encryption encrypt \
    decryption master license licence account auth app application client consumer session \
    subscription ssh deploy service admin shared hmac aes jwt webhook write ingest functions";

/// Words that make the `key` or `token` after them no credential.
const OTHER_PURPOSES: &str = "primary foreign unique sort partition routing cache idempotency \
    object row lookup group public pub publishable translation i18n hash range map index host \
    gpg s3 pad eos bos unk sep cls mask start end stop cancel cancellation unexpected max fastcgi uwsgi render";

/// Last words that make a name describe a secret rather than hold it, as in `TOKEN_URL`.
const PROPERTIES: &str = "file files path dir directory ttl name names header length len expiry \
    expires expiration timeout type url uri endpoint count limit size sock socket prefix mode \
    method provider enabled required policy algorithm alg version arn ref field stdin env var \
    helper store backend command cmd host port user username domain issuer audience scope \
    lifetime age seconds minutes days at error errors exception format region fingerprint";

/// Last words that leave a name's meaning as it is, as in `password_confirmation`.
const VARIANTS: &str = "value val hash digest confirm confirmation base b64 hex string str text \
    plain raw data new old prod production staging dev live pem";

/// Whether the space-separated `list` has `word`, in any case.
pub(super) fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry.eq_ignore_ascii_case(word))
}

/// Every secret's name holds one of these.
pub(super) fn stems() -> impl Iterator<Item = &'static str> {
    let endings = [PASSWORD_ENDINGS, TOKEN_ENDINGS];
    let words = [PASSWORD_WORDS, TOKEN_WORDS, AMBIGUOUS_WORDS, FOREIGN_PASSWORDS, FOREIGN_TOKENS];
    endings.into_iter().chain(words).flat_map(str::split_ascii_whitespace)
}

/// The kind of secret that `name` stands for, if any.
pub(super) fn classify(name: &str) -> Option<Kind> {
    // Part of the name of every .NET assembly.
    if name == "PublicKeyToken" {
        return None;
    }
    if is_listed(FOREIGN_PASSWORDS, name) {
        return Some(Kind::Password);
    }
    if is_listed(FOREIGN_TOKENS, name) {
        return Some(Kind::Token);
    }
    let words = words(name);
    let is_upper_case = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let (at, kind) = (0..words.len())
        .rev()
        .find_map(|at| Some((at, classify_word(&words[..at], words[at], is_upper_case)?)))?;
    let rest = &words[at + 1..];
    match rest.last() {
        None => Some(kind),
        Some(last) if is_listed(PROPERTIES, last) => None,
        // An id names a secret without being one, except in a session and an access key.
        Some(last) if is_listed("id ids", last) => {
            let is_secret = is_listed("session", words[at])
                || is_listed("key", words[at]) && kind == Kind::Token;
            is_secret.then_some(Kind::Ambiguous)
        }
        Some(_) if is_upper_case || rest.iter().all(|word| is_listed(VARIANTS, word)) => Some(kind),
        Some(_) => (kind != Kind::Ambiguous).then_some(Kind::Ambiguous),
    }
}

fn classify_word(earlier: &[&str], word: &str, is_upper_case: bool) -> Option<Kind> {
    let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let previous = earlier.last().copied().unwrap_or_default();
    if has_ending(PASSWORD_ENDINGS, word) || is_listed(PASSWORD_WORDS, word) {
        return Some(Kind::Password);
    }
    let is_token = has_ending(TOKEN_ENDINGS, word) || is_listed(TOKEN_WORDS, word);
    if !is_token && !is_listed(AMBIGUOUS_WORDS, word) || is_listed(OTHER_PURPOSES, previous) {
        return None;
    }
    let is_qualified = !previous.is_empty();
    Some(match word.to_ascii_lowercase().as_str() {
        "pass" if is_qualified => Kind::Password,
        _ if is_token => Kind::Token,
        "key" if is_listed(KEY_PURPOSES, previous) => Kind::Token,
        "key" | "sk" | "auth" | "salt" | "pepper" if is_upper_case && is_qualified => Kind::Token,
        _ => Kind::Ambiguous,
    })
}

fn has_ending(endings: &str, word: &str) -> bool {
    endings.split_ascii_whitespace().any(|ending| {
        let start = word.len().checked_sub(ending.len());
        start.is_some_and(|start| word.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
    })
}

/// The words of a name in any style: `X-Api-Key`, `DB_PASSWORD`, `clientSecret`, `APIToken`.
/// Bare numbers are left out.
pub(super) fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphanumeric()) {
        let bytes = part.as_bytes();
        let mut start = 0;
        for at in 1..bytes.len() {
            let follows_lower_case = bytes[at - 1].is_ascii_lowercase();
            let starts_capitalized = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase() && (follows_lower_case || starts_capitalized) {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words.retain(|word| word.bytes().any(|byte| byte.is_ascii_alphabetic()));
    words
}
