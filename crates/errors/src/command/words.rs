//! Expands a shell word as far as can be done without running anything.

use brush_parser::ParserOptions;
use brush_parser::word::{self, Parameter, ParameterExpr, SpecialParameter, WordPiece};

use super::shell::Scope;

/// Stands for `$?` in an expanded word.
pub(super) const STATUS: char = '\u{1}';
/// Stands for `${PIPESTATUS[0]}`.
pub(super) const FIRST_STATUS: char = '\u{2}';
/// Keeps `a=$a$a`, repeated, from taking all memory.
const MAX_VALUE_BYTES: usize = 4096;

#[derive(Default)]
pub(super) struct Expansion {
    /// An unquoted variable may give several.
    pub(super) words: Vec<String>,
    /// The commands of its `$(…)`.
    pub(super) substitutions: Vec<String>,
}

/// What cannot be known, such as `$USER`, stays as it was typed.
pub(super) fn expand(source: &str, scope: &Scope) -> Expansion {
    let mut expansion = Expansion::default();
    let is_plain = !source.contains(['$', '`', '\'', '"', '\\']);
    let pieces = if is_plain { None } else { word::parse(source, &ParserOptions::default()).ok() };
    let Some(pieces) = pieces else {
        expansion.words.push(source.to_owned());
        return expansion;
    };
    if matches!(source, "\"$@\"" | "$@" | "$*") {
        expansion.words.clone_from(&scope.arguments);
        return expansion;
    }
    let text = expansion.text_of(&pieces, source, scope);
    let is_quoted = source.contains(['"', '\'', '\\']) || !expansion.substitutions.is_empty();
    if is_quoted {
        expansion.words.push(text);
    } else {
        expansion.words.extend(text.split_whitespace().map(String::from));
    }
    expansion
}

/// The words as a shell would take them.
pub(super) fn join(words: &[String]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./=:,@%+*$~".contains(c);
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let spelled = |word: &String| match word.split_once('=') {
        _ if !word.is_empty() && word.chars().all(is_plain) => word.clone(),
        Some((name, value)) if name.chars().all(is_plain) => format!("{name}={}", quoted(value)),
        _ => quoted(word),
    };
    words.iter().map(spelled).collect::<Vec<_>>().join(" ")
}

impl Expansion {
    fn text_of(
        &mut self,
        pieces: &[word::WordPieceWithSource],
        source: &str,
        scope: &Scope,
    ) -> String {
        let mut text = String::new();
        for piece in pieces {
            let typed = source.get(piece.start_index..piece.end_index).unwrap_or("$");
            match &piece.piece {
                WordPiece::Text(plain)
                | WordPiece::SingleQuotedText(plain)
                | WordPiece::AnsiCQuotedText(plain) => text += plain,
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    text += &self.text_of(inner, source, scope);
                }
                WordPiece::EscapeSequence(escape) => text.extend(escape.chars().skip(1)),
                WordPiece::ParameterExpansion(expression) => {
                    let value = value_of(expression, scope);
                    let value = value.filter(|value| value.len() <= MAX_VALUE_BYTES);
                    text += value.as_deref().unwrap_or(typed);
                }
                WordPiece::CommandSubstitution(command)
                | WordPiece::BackquotedCommandSubstitution(command) => {
                    match output_of(command, scope) {
                        Some(output) => text += &output,
                        None => {
                            self.substitutions.push(command.clone());
                            text += typed;
                        }
                    }
                }
                WordPiece::TildeExpansion(_) | WordPiece::ArithmeticExpression(_) => text += typed,
            }
        }
        text
    }
}

fn value_of(expression: &ParameterExpr, scope: &Scope) -> Option<String> {
    let (parameter, default) = match expression {
        ParameterExpr::Parameter { parameter, indirect: false } => (parameter, None),
        ParameterExpr::UseDefaultValues { parameter, default_value, .. } => {
            (parameter, default_value.clone())
        }
        _ => return None,
    };
    let value = match parameter {
        Parameter::Named(name) if name == "PWD" => Some(scope.absolute_directory()),
        Parameter::Named(name) if name == "HOME" => Some("~".to_owned()),
        Parameter::Named(name) => scope.variables.get(name).cloned(),
        Parameter::Positional(number) => {
            let index = (*number as usize).checked_sub(1)?;
            scope.arguments.get(index).cloned()
        }
        Parameter::Special(SpecialParameter::LastExitStatus) => Some(STATUS.to_string()),
        Parameter::NamedWithIndex { name, index } if name == "PIPESTATUS" && index == "0" => {
            Some(FIRST_STATUS.to_string())
        }
        _ => None,
    };
    value.or(default)
}

/// The output of the substitutions that only name a folder.
fn output_of(command: &str, scope: &Scope) -> Option<String> {
    match command.trim() {
        "pwd" => Some(scope.absolute_directory()),
        "git rev-parse --show-toplevel" => scope.tree.root().map(String::from),
        "dirname \"$0\"" | "dirname $0" | "dirname \"${BASH_SOURCE[0]}\"" => {
            let root = scope.tree.root()?;
            scope.script_directory.as_ref().map(|directory| format!("{root}/{directory}"))
        }
        other => {
            let program =
                other.strip_prefix("which ").or_else(|| other.strip_prefix("command -v "))?;
            (!program.contains(' ')).then(|| program.to_owned())
        }
    }
}
