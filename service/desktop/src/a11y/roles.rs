//! AT-SPI's roles and states in ARIA's words.

use atspi::{Role, State as Native};
use model::State;

use super::object::States;

/// Newer than the atspi crate's list.
const SWITCH: u32 = 130;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Known(Role),
    Switch,
}

impl Kind {
    pub fn of(number: u32) -> Self {
        if number == SWITCH { Self::Switch } else { Self::Known(Role::try_from(number).unwrap_or(Role::Unknown)) }
    }

    pub fn is(self, roles: &[Role]) -> bool {
        matches!(self, Self::Known(role) if roles.contains(&role))
    }

    /// Empty for layout. `parent` is the ARIA role of the nearest ancestor that has one.
    pub fn aria(self, states: States, parent: &str) -> &'static str {
        use Role::*;
        let Self::Known(role) = self else { return "switch" };
        match role {
            Button | ToggleButton | PushButtonMenu => "button",
            CheckBox => "checkbox",
            RadioButton => "radio",
            ComboBox => "combobox",
            Entry | PasswordText | Editbar | DateEditor => "textbox",
            Text | Paragraph if states.has(Native::Editable) => "textbox",
            Section if states.has(Native::Editable) && states.has(Native::Focusable) => "textbox",
            Text if states.has(Native::Focusable) => "textbox",
            Label | Static | Caption | Text | Paragraph => "text",
            SpinButton => "spinbutton",
            Slider | Dial => "slider",
            ProgressBar => "progressbar",
            LevelBar => "meter",
            Link => "link",
            MenuBar => "menubar",
            Menu | PopupMenu if parent == "combobox" => "",
            Menu if ["menubar", "menu", "menuitem"].contains(&parent) && states.has(Native::Selectable) => "menuitem",
            Menu | PopupMenu if parent == "menuitem" => "",
            Menu | PopupMenu => "menu",
            MenuItem | ListItem if parent == "combobox" || parent == "listbox" => "option",
            MenuItem | TearoffMenuItem => "menuitem",
            CheckMenuItem => "menuitemcheckbox",
            RadioMenuItem => "menuitemradio",
            List | ListBox if parent == "combobox" => "",
            List | DescriptionList => "list",
            ListBox | LayeredPane if role == ListBox || states.has(Native::Focusable) => "listbox",
            // A slide's thumbnail. The shapes on a slide can be edited.
            Panel if parent == "document" && states.has(Native::Selectable) && !states.has(Native::Editable) => {
                "option"
            }
            Icon if states.has(Native::Selectable) => "option",
            ListItem => "listitem",
            PageTabList => "tablist",
            PageTab => "tab",
            Table => "table",
            Tree => "tree",
            TreeTable => "treegrid",
            TreeItem => "treeitem",
            TableRow => "row",
            TableCell if parent == "cell" => "text",
            TableCell => "cell",
            ColumnHeader | TableColumnHeader => "columnheader",
            RowHeader | TableRowHeader => "rowheader",
            Frame if parent.is_empty() => "window",
            Dialog | FileChooser | ColorChooser | FontChooser if parent.is_empty() || role == Dialog => "dialog",
            Alert if parent.is_empty() => "alertdialog",
            Alert | Notification | InfoBar => "alert",
            ToolBar => "toolbar",
            ToolTip => "tooltip",
            StatusBar => "status",
            Terminal => "terminal",
            Heading => "heading",
            Image | Icon | Animation => "img",
            Embedded if parent == "document" && states.has(Native::Selectable) => "img",
            Canvas | DrawingArea => "canvas",
            DocumentWeb | DocumentText | DocumentFrame | DocumentSpreadsheet | DocumentPresentation | DocumentEmail => {
                "document"
            }
            Panel | Grouping | Calendar | Frame => "group",
            Form => "form",
            Landmark => "region",
            Article => "article",
            _ => "",
        }
    }
}

pub(crate) fn states(kind: Kind, role: &str, native: States) -> Vec<State> {
    let is_pressable = role == "button";
    let is_text = ["textbox", "spinbutton"].contains(&role);
    let is_submenu = role == "menuitem" && kind.is(&[Role::Menu]);
    let is_on = native.has(Native::Checked) || (native.has(Native::Pressed) && is_pressable);
    [
        (State::Focused, native.has(Native::Focused)),
        (State::Checked, is_on && !is_pressable),
        (State::Mixed, native.has(Native::Indeterminate) && model::role::is_toggle(role)),
        (State::Pressed, is_on && is_pressable && !native.has(Native::Expandable)),
        (State::Selected, native.has(Native::Selected) && !is_submenu),
        (State::Expanded, native.has(Native::Expanded) || (is_submenu && native.has(Native::Selected))),
        (
            State::Collapsed,
            if is_submenu {
                !native.has(Native::Selected)
            } else {
                native.has(Native::Expandable) && !native.has(Native::Expanded)
            },
        ),
        (State::Disabled, is_disabled(native) && model::role::is_control(role)),
        (
            State::Readonly,
            is_text && (native.has(Native::ReadOnly) || (role == "textbox" && !native.has(Native::Editable))),
        ),
        (State::Required, native.has(Native::Required)),
        (State::Invalid, native.has(Native::InvalidEntry)),
        (State::Password, kind.is(&[Role::PasswordText])),
    ]
    .into_iter()
    .filter_map(|(state, holds)| holds.then_some(state))
    .collect()
}

/// Toolkits set one or the other; GTK drops "enabled" from a checkbox that is merely mixed.
pub(crate) fn is_disabled(states: States) -> bool {
    !states.has(Native::Sensitive) && !states.has(Native::Enabled)
}
