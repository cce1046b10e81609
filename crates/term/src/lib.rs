//! Drawing and input for a terminal program that keeps the native scrollback. It knows no DSH.
//!
//! Text reaches the screen only as a [`Line`], which cannot hold a control character.

pub mod editor;
mod highlight;
mod input;
mod line;
pub mod markdown;
mod screen;
mod style;
pub mod text;
#[cfg(unix)]
pub mod tty;
mod wrap;

pub use highlight::Highlighter;
pub use input::{Input, InputReader, Key};
pub use line::Line;
pub use screen::{Caret, Frame, Reflow, Screen, Size};
pub use style::{Role, Style, Theme};
