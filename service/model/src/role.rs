//! Kinds of roles, and the other names that clients may give them.

use crate::text::fold;

/// AT-SPI's and everyday names, without spaces, and the ARIA role that each means.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("pushbutton togglebutton pushbuttonmenu", "button"),
    ("entry passwordtext textfield textarea input", "textbox"),
    ("label static statictext caption paragraph", "text"),
    ("radiobutton", "radio"),
    ("checkmenuitem", "menuitemcheckbox"),
    ("radiomenuitem", "menuitemradio"),
    ("popupmenu", "menu"),
    ("pagetab", "tab"),
    ("pagetablist", "tablist"),
    ("tablecell gridcell", "cell"),
    ("tablerow", "row"),
    ("tablecolumnheader", "columnheader"),
    ("tablerowheader", "rowheader"),
    ("treetable", "treegrid"),
    ("image icon", "img"),
    ("frame", "window"),
    ("filechooser", "dialog"),
    ("statusbar", "status"),
    ("levelbar", "meter"),
    ("panel grouping", "group"),
    ("documentweb documenttext documentframe documentspreadsheet", "document"),
    ("select dropdown", "combobox"),
];

/// A wanted role, and the narrower ones that it takes in.
const NARROWER: &[(&str, &str)] = &[
    ("textbox", "searchbox"),
    ("menuitem", "menuitemcheckbox menuitemradio"),
    ("dialog", "alertdialog"),
    ("alert", "alertdialog"),
    ("cell", "gridcell"),
    ("table", "grid treegrid"),
    ("list", "listbox"),
    ("listitem", "option"),
];

const FIELDS: &str = "textbox searchbox combobox listbox slider spinbutton checkbox radio switch";
const OTHER_CONTROLS: &str = "button link menuitem menuitemcheckbox menuitemradio tab option treeitem terminal";

fn is_among(role: &str, roles: &str) -> bool {
    roles.split(' ').any(|each| each == role)
}

/// The ARIA word for a role as a client wrote it.
pub fn canonical(wanted: &str) -> String {
    let wanted = fold(wanted).replace([' ', '_', '-'], "");
    OTHER_NAMES.iter().find(|(names, _)| is_among(&wanted, names)).map_or(wanted, |(_, role)| (*role).into())
}

/// `wanted` is canonical.
pub fn fits(wanted: &str, role: &str) -> bool {
    wanted == role || NARROWER.iter().any(|(broad, narrow)| *broad == wanted && is_among(role, narrow))
}

/// The roles that fit `wanted`, which is canonical.
pub fn fitting(wanted: &str) -> Vec<String> {
    let narrower = NARROWER.iter().filter(|(broad, _)| *broad == wanted).flat_map(|(_, narrow)| narrow.split(' '));
    [wanted].into_iter().chain(narrower).map(String::from).collect()
}

/// It holds a value, and is named by a label.
pub fn is_field(role: &str) -> bool {
    is_among(role, FIELDS)
}

pub fn is_control(role: &str) -> bool {
    is_field(role) || is_among(role, OTHER_CONTROLS)
}

pub fn is_toggle(role: &str) -> bool {
    is_among(role, "checkbox radio switch menuitemcheckbox menuitemradio")
}

pub fn is_cell(role: &str) -> bool {
    is_among(role, "cell gridcell columnheader rowheader")
}

/// One of many alike, which a list may reuse for other contents.
pub fn is_list_row(role: &str) -> bool {
    is_among(role, "row listitem option treeitem article")
}

/// Without a name of its own, it goes by the text in it.
pub fn is_named_by_text(role: &str) -> bool {
    (is_control(role) && !is_field(role))
        || is_toggle(role)
        || is_among(role, "listitem cell gridcell columnheader rowheader heading status alert tooltip")
}
