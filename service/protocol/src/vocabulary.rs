//! The actions of other tools, and ours that do the same.

use model::Error;
use model::text::quote;

use crate::action::SPECS;
use crate::validate::unknown;

/// Their names without separators, our action, and how it is called.
const COUNTERPARTS: &[(&str, &str, &str)] = &[
    ("selectoption select choose selectdropdownoption", "fill", "with the option's label as value"),
    ("check uncheck setchecked toggle", "fill", "with value true or false"),
    ("setvalue forminput fillform inputtext input settext clear", "fill", "with value"),
    ("press presskey keypress hotkey sendkeys shortcut", "key", "with a chord such as \"ctrl+s\" as key"),
    ("holdkey", "key", "with holdMs"),
    ("typetext write presssequentially inserttext", "type", "with text"),
    ("goback back navigateback", "navigate", "with url \"back\""),
    ("goforward forward navigateforward", "navigate", "with url \"forward\""),
    ("reload refresh", "navigate", "with url \"reload\""),
    ("goto gotourl open openurl visit navigatepage", "navigate", "with url"),
    ("snapshot takesnapshot ariasnapshot readpage accessibilitytree gettree getstate", "read_a11y", ""),
    ("gettext getpagetext innertext textcontent extract extractcontent", "read_text", ""),
    ("gethtml content innerhtml pagesource", "read_dom", ""),
    ("takescreenshot capture", "screenshot", ""),
    ("zoom", "screenshot", "with region"),
    ("leftclick tap clickelement clickelementbyindex", "click", ""),
    ("dblclick", "double_click", ""),
    ("contextclick", "right_click", ""),
    ("middleclick", "click", "with button \"middle\""),
    ("tripleclick", "click", "with count 3"),
    ("hover mousemove movemouse moveto", "move", ""),
    ("leftclickdrag draganddrop dragto", "drag", "with from and to"),
    ("leftmousedown", "mouse_down", ""),
    ("leftmouseup", "mouse_up", ""),
    ("scrollto scrollintoview scrolltotext", "scroll", "with an element and no direction"),
    ("scrollup scrolldown wheel", "scroll", "with direction"),
    ("sleep pause waitfortimeout", "wait", "with durationMs"),
    ("waitfor waituntil waitforurl waitforelement", "wait", "with until"),
    ("eval evaluatescript executescript javascript javascriptexec runcode", "evaluate", "with expression"),
    ("fileupload uploadfile setinputfiles", "upload", "with paths"),
    ("handledialog acceptdialog dismissdialog alert", "dialog", "with accept"),
    ("locator query queryselector findelement search", "find", ""),
    ("listtabs listpages tablist", "tabs", ""),
    ("opentab newpage tabnew", "new_tab", ""),
    ("selectpage selecttab tabselect", "switch_tab", ""),
    ("closepage tabclose", "close_tab", ""),
    ("consolemessages listconsolemessages", "read_console", ""),
    ("networkrequests listnetworkrequests", "read_network", ""),
    ("openapp openapplication launch startapp", "launch_app", "with app"),
    ("listwindows", "windows", ""),
    ("activatewindow switchwindow", "focus_window", ""),
    ("highlight", "select_text", "with text"),
];

/// The error for an action that we don't have. It names ours for the same thing, or else one that is spelled alike.
pub fn unknown_action(name: &str) -> Error {
    let bare = name.to_lowercase().replace(['_', '-', ' ', '.'], "");
    let bare = bare.strip_prefix("browser").unwrap_or(&bare);
    match COUNTERPARTS.iter().find(|(theirs, ..)| theirs.split(' ').any(|each| each == bare)) {
        Some((_, ours, usage)) => Error::invalid("action", format!("unknown action {}.", quote(name)))
            .also(format!("Use \"{ours}\"{}{usage}.", if usage.is_empty() { "" } else { ", " }))
            .detail("nearest", ours),
        None => {
            let names: Vec<_> = SPECS.iter().map(|spec| spec.name).collect();
            unknown("action", "action", name, names.clone()).remedy(format!("The actions are: {}.", names.join(", ")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_counterpart_is_an_action_and_hides_none() {
        for (theirs, ours, _) in COUNTERPARTS {
            assert!(SPECS.iter().any(|spec| spec.name == *ours), "{ours}");
            assert!(
                SPECS.iter().all(|spec| theirs.split(' ').all(|each| each != spec.name.replace('_', ""))),
                "{theirs}"
            );
        }
    }

    #[test]
    fn advice_is_the_counterpart_or_a_near_name_or_none() {
        for (given, advice) in [
            ("select_option", Some("Use \"fill\"")),
            ("browser_press_key", Some("Use \"key\"")),
            ("goBack", Some("Use \"navigate\", with url \"back\"")),
            ("clik", Some("nearest is \"click\"")),
            ("browser_navigate", Some("nearest is \"navigate\"")),
            ("teleport", None),
        ] {
            let message = unknown_action(given).message;
            assert!(advice.map_or(message.ends_with("\"teleport\"."), |advice| message.contains(advice)), "{message}");
        }
    }
}
