//! The parts of a page's own widgets: a list's options, and a date's segments.

use std::sync::Arc;

use model::driver::{self, DrawnPart, ListOption, OptionList};
use model::text::quote;
use model::{Call, Result};
use serde::Deserialize;

use crate::Element;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    is_open: bool,
    is_list_box: bool,
    takes_several: bool,
    drawn: DrawnPart,
    shown: Vec<String>,
    options: Vec<ListedOption>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedOption {
    id: u64,
    label: String,
    text: String,
    is_selected: bool,
    is_enabled: bool,
}

pub(crate) async fn list(control: &Element, call: &Call) -> Result<OptionList> {
    let Listed { is_open, is_list_box, takes_several, drawn, shown, options } = control.run(call, "list", &[]).await?;
    let options = options.into_iter().map(|ListedOption { id, label, text, is_selected, is_enabled }| {
        let element = Element::new(control.frame.clone(), id, format!("option {}", quote(&label)));
        ListOption { element: Arc::new(Element { option_text: Some(text), ..element }), label, is_selected, is_enabled }
    });
    Ok(OptionList { is_open, is_list_box, takes_several, drawn, shown, options: options.collect() })
}

pub(crate) async fn segments(control: &Element, call: &Call) -> Result<Vec<(String, Arc<dyn driver::Element>)>> {
    let listed: Vec<(String, u64)> = control.run(call, "segments", &[]).await?;
    let each = listed.into_iter().map(|(part, id)| {
        let element = Element::new(control.frame.clone(), id, format!("the {part} of {control}"));
        (part, Arc::new(element) as Arc<dyn driver::Element>)
    });
    Ok(each.collect())
}
