//! What a control is called and what it holds, which toolkits keep in different places.

use atspi::{Role, State as NativeState};
use futures::future::try_join_all;
use model::text::shorten;
use model::{Call, MASK, Result};

use super::object::{Object, States};
use super::roles::Kind;
use super::walk::Walk;

/// What a toolkit puts where a child is embedded in text.
pub(super) const EMBEDDED: char = '\u{fffc}';
/// What Firefox puts after an emoji, so that offsets count as in UTF-16.
pub(super) const PADDING: char = '\u{feff}';

impl Walk {
    /// What it holds. A static text's is moved to its name.
    pub async fn value(
        &self,
        object: &Object,
        kind: Kind,
        role: &str,
        states: States,
        name: &mut String,
        is_childless: bool,
    ) -> Result<Option<String>> {
        let call = &self.call;
        let max_chars = self.options.max_value_chars;
        let value = match role {
            "textbox" if kind.is(&[Role::PasswordText]) => {
                object.line(call).await?.filter(|text| !text.is_empty()).map(|_| MASK.into())
            }
            "textbox" if states.has(NativeState::SingleLine) => object.line(call).await?,
            "textbox" if kind.is(&[Role::Section]) => Some(shorten(&object.whole_text(call).await?, max_chars)),
            "textbox" | "terminal" => object.text(call, max_chars, role == "terminal").await?,
            "spinbutton" | "slider" | "progressbar" | "meter" => object.number_as_text(call, role).await?,
            // Its name is its label, and its choice shows on a button inside it.
            "combobox" if object.app.is_gtk4 => None,
            "combobox" => {
                // GTK 3 and Qt name a combo box after its choice, and leave its real name to its label.
                let chosen = object.chosen(call).await?;
                let is_choice = chosen.as_ref().is_none_or(|chosen| chosen == name);
                if is_choice { Some(std::mem::take(name)) } else { chosen }
            }
            "text" | "cell" | "option" | "heading" if name.is_empty() && is_childless => {
                *name = object.text(call, max_chars, false).await?.unwrap_or_default().replace([EMBEDDED, PADDING], "");
                None
            }
            _ => None,
        };
        Ok(value.map(|value| value.replace([EMBEDDED, PADDING], "")))
    }
}

impl Object {
    /// From its labels, else its tooltip, else its placeholder. With it comes whether it is the tooltip.
    pub async fn name_from_elsewhere(&self, call: &Call, role: &str) -> Result<(String, bool)> {
        let labelled = async {
            let labels = if model::role::is_field(role) { self.labels(call).await? } else { Vec::new() };
            Ok(try_join_all(labels.iter().map(|label| label.name(call))).await?.join(" "))
        };
        let placeholder = async {
            Ok(if role == "textbox" { self.attributes(call).await?.remove("placeholder-text") } else { None })
        };
        let (label, tooltip, placeholder) =
            futures::try_join!(labelled, self.property::<String>(call, "Accessible.Description"), placeholder)?;
        // A slider describes itself by its number.
        let tooltip = tooltip.filter(|tooltip| tooltip.parse::<f64>().is_err());
        Ok([(Some(label), false), (tooltip, true), (placeholder, false)]
            .into_iter()
            .find_map(|(name, is_tooltip)| Some((name.filter(|name| !name.trim().is_empty())?, is_tooltip)))
            .unwrap_or_default())
    }

    pub async fn toggles(&self, call: &Call) -> Result<bool> {
        Ok(self.ask::<String>(call, "Action.GetName", &0).await?.is_some_and(|action| action == "toggle"))
    }

    async fn number_as_text(&self, call: &Call, role: &str) -> Result<Option<String>> {
        let shown = if role == "spinbutton" { self.line(call).await?.filter(|text| !text.is_empty()) } else { None };
        match shown {
            Some(text) => Ok(Some(text)),
            None => Ok(self
                .property::<f64>(call, "Value.CurrentValue")
                .await?
                .map(|number| ((number * 1e6).round() / 1e6).to_string())),
        }
    }

    /// A browser's combo box has its own name, and either takes text or keeps its choice in its `list`.
    pub async fn choice_in_web_page(&self, call: &Call, states: States, list: Option<&Self>) -> Result<Option<String>> {
        match (self.chosen(call).await?, list) {
            _ if states.has(NativeState::Editable) => self.line(call).await,
            (None, Some(list)) => list.chosen(call).await,
            (chosen, _) => Ok(chosen),
        }
    }

    /// The name of a combo box's selected option.
    async fn chosen(&self, call: &Call) -> Result<Option<String>> {
        match self.related(call, "Selection.GetSelectedChild", &0).await? {
            Some(option) => Ok(Some(option.name(call).await?).filter(|name| !name.is_empty())),
            None => Ok(None),
        }
    }
}
