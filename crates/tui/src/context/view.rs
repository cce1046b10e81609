//! Something that takes the keys for a while, drawn in the live region in place of the composer.

use dshlens_term::{Frame, Input, Key, Line};

use super::{Context, State};

pub(crate) trait View {
    /// At most `area.height` rows. Wider ones are clipped.
    fn frame(&self, state: &State, area: Area) -> Frame;

    /// One row that names the keys.
    fn hint(&self, state: &State) -> String;

    /// Escape and ctrl-c close a view that ignores them.
    fn input(&mut self, input: &Input, cx: &mut Context) -> Flow;

    /// For an ask: hands over, once, whatever `area` is too small to show.
    fn overflow(&mut self, _area: Area) -> Vec<Line> {
        Vec::new()
    }

    /// For an ask: what the user has written in it, which must outlast it.
    fn draft(&self) -> String {
        String::new()
    }

    /// Whether it changes with time alone. Otherwise nothing is written while it is open.
    fn is_animated(&self, _state: &State) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Whether keys go here now.
    pub(crate) focused: bool,
}

impl Area {
    /// What is left under `rows` rows.
    pub(crate) fn below(self, rows: usize) -> Self {
        Self { height: self.height.saturating_sub(rows).max(1), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Handled,
    Ignored,
    Close,
}

impl Flow {
    pub(crate) fn handled_if(handled: bool) -> Self {
        if handled { Self::Handled } else { Self::Ignored }
    }

    /// Whether a view that answered `input` like this is to close.
    pub(crate) fn closes(self, input: &Input) -> bool {
        let dismisses = matches!(input, Input::Key(Key::Escape | Key::Ctrl('c')));
        self == Self::Close || (self == Self::Ignored && dismisses)
    }
}
