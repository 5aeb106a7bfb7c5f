//! Choosing in a list or combo box whose options are rows of the tree: an application's, or a page's own widget.

use std::time::Duration;

use model::text::comparable;
use model::{Code, Error, Field, FieldKind, Input, Key, Keysym, MASK, Presence, Reach, Result, State};
use protocol::args::FillValue;
use protocol::report::Via;
use serde_json::Value;
use tokio::time::Instant;

use super::fill::{no_such_option, option_named, scalar};
use crate::handle::Handle;
use crate::step::Step;
use crate::tree::{Row, descendants};
use crate::view::{Look, View};

const OPTION_ROLES: [&str; 7] = ["option", "listitem", "treeitem", "row", "cell", "menuitem", "menuitemradio"];
const ANSWER_LIMIT: Duration = Duration::from_millis(1000);
/// A selection that accessibility made shows at once or never.
const SELECTION_LIMIT: Duration = Duration::from_millis(100);

/// The options among `scope`, each with the text that it goes by.
fn options_in(rows: &[Row], scope: impl Iterator<Item = usize>) -> Vec<(usize, &str)> {
    let text_of = |index: usize| {
        (index..descendants(rows, index).end).map(|at| rows[at].node.name.as_str()).find(|name| !name.is_empty())
    };
    let options = scope.filter(|index| OPTION_ROLES.contains(&rows[*index].node.role.as_str()));
    options.filter_map(|index| Some((index, text_of(index)?))).collect()
}

/// A combo box's value, or the names of a list's selected options.
fn chosen(view: &View, index: usize) -> Vec<String> {
    let (rows, inside) = (&view.rows, descendants(&view.rows, index));
    if rows[index].node.role == "combobox" {
        let field = inside.map(|at| &rows[at].node).find(|node| node.role == "textbox");
        return field.unwrap_or(&rows[index].node).value.clone().into_iter().collect();
    }
    options_in(rows, inside)
        .into_iter()
        .filter(|(at, _)| rows[*at].node.states.contains(&State::Selected))
        .map(|(_, name)| name.into())
        .collect()
}

fn none_among(name: &str, options: &[(usize, &str)]) -> Error {
    no_such_option(name, options.iter().map(|(_, label)| *label))
}

impl Step<'_> {
    async fn view_around(&mut self, control: &Handle) -> Result<(View, Option<usize>)> {
        let view = self
            .view(&Look { window: control.native().map(|native| native.window()), ..Look::reaching(Reach::Rendered) })
            .await?;
        let index = view.position_of(control);
        Ok((view, index))
    }

    /// Returns what it then holds, or `None` if `control` is no such thing.
    pub(crate) async fn choose_in_tree(
        &mut self,
        control: &Handle,
        field: &Field,
        value: &FillValue,
    ) -> Result<Option<Value>> {
        if field.kind != if control.native().is_some() { FieldKind::Choice } else { FieldKind::Other } {
            return Ok(None);
        }
        let (view, Some(index)) = self.view_around(control).await? else { return Ok(None) };
        let is_combo = view.rows[index].node.role == "combobox";
        if !is_combo && options_in(&view.rows, descendants(&view.rows, index)).is_empty() {
            return Ok(None);
        }
        let names = match value {
            FillValue::Options(names) if !names.is_empty() && (!is_combo || names.len() == 1) => names.clone(),
            _ => vec![scalar(value, control, "an option's label")?],
        };
        let known: Result<Vec<usize>> = names.iter().map(|name| option_named(field, name)).collect();
        let entry = descendants(&view.rows, index).find(|at| is_combo && view.rows[*at].node.role == "textbox");
        match (known, entry) {
            (Err(_), Some(entry)) => self.enter_text(&view.handle(entry), &names[0]).await?,
            (Err(error), None) if is_combo && field.options.iter().any(|(label, ..)| !label.is_empty()) => {
                return Err(error);
            }
            (Ok(options), _) if self.select(control, &options, &names).await? => self.note_pattern("Selection"),
            _ if is_combo => self.open_and_click(control, &view, &names[0]).await?,
            _ => self.click_each(&view, index, &names).await?,
        }
        match self.await_choice(control, &names, ANSWER_LIMIT).await? {
            Ok(mut held) => Ok(Some(if matches!(value, FillValue::Options(_)) && !is_combo {
                held.into()
            } else {
                held.swap_remove(0).into()
            })),
            Err(held) => {
                let held = if self.request.secret().is_some() { Value::from(MASK) } else { held.into() };
                Err(Code::NotActionable.error(format!("The value did not take. {control} holds {held}.")))
            }
        }
    }

    /// Whether accessibility could choose them. Silence is an error, since clicking as well might choose twice.
    async fn select(&mut self, control: &Handle, options: &[usize], names: &[String]) -> Result<bool> {
        match control.choose(&self.call, options).await {
            Ok(()) => Ok(self.await_choice(control, names, SELECTION_LIMIT).await?.is_ok()),
            Err(error) if error.code == Code::Unsupported => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// What it holds: `Ok` once that is `names`, `Err` if the time is up first.
    async fn await_choice(
        &mut self,
        control: &Handle,
        names: &[String],
        limit: Duration,
    ) -> Result<Result<Vec<String>, Vec<String>>> {
        let (stage, until) = (self.stage().await?, self.give_up_at(limit));
        let set_of =
            |names: &[String]| names.iter().map(|name| comparable(name)).collect::<std::collections::BTreeSet<_>>();
        loop {
            let (change, (view, index)) = (stage.next_change(), self.view_around(control).await?);
            let held = index.map(|index| chosen(&view, index)).unwrap_or_default();
            if set_of(&held) == set_of(names) {
                return Ok(Ok(held));
            } else if Instant::now() >= until {
                return Ok(Err(held));
            }
            self.await_change(change, until).await?;
        }
    }

    /// An error about an option would quote its label.
    fn unnamed_if_secret(&self, option: Handle) -> Handle {
        if self.request.secret().is_some() { option.called("the option".into()) } else { option }
    }

    async fn click_each(&mut self, view: &View, list: usize, names: &[String]) -> Result<()> {
        let options = options_in(&view.rows, descendants(&view.rows, list));
        let named = |name: &String| {
            let mut fitting =
                options.iter().filter(|(_, text)| comparable(text) == comparable(name)).map(|(index, _)| *index);
            let first = fitting.next().ok_or_else(|| none_among(name, &options))?;
            // A row goes by its first cell, which is the one to click.
            Ok(view
                .handle(fitting.next().filter(|inner| descendants(&view.rows, first).contains(inner)).unwrap_or(first)))
        };
        let handles: Vec<Handle> = names.iter().map(named).collect::<Result<_>>()?;
        self.reply.report.via = Some(Via::Pointer);
        for (index, option) in handles.iter().enumerate() {
            self.click_on(
                &self.unnamed_if_secret(option.clone()),
                if index == 0 { &[] } else { &[Key(Keysym::Control_L)] },
            )
            .await?;
        }
        Ok(())
    }

    /// Its options may appear anywhere in the tree, so they are known by being new.
    async fn open_and_click(&mut self, combo: &Handle, closed: &View, name: &str) -> Result<()> {
        self.reply.report.via = Some(Via::Pointer);
        self.click_on(combo, &[]).await?;
        let (stage, until) = (self.stage().await?, self.give_up_at(ANSWER_LIMIT));
        let shown = closed.rows.iter().filter(|row| row.node.presence == Presence::InView);
        let was_there: std::collections::HashSet<_> = shown.map(|row| &row.node.key).collect();
        loop {
            let (change, (open, _)) = (stage.next_change(), self.view_around(combo).await?);
            let is_new = |at: &usize| {
                open.rows[*at].node.presence != Presence::Hidden && !was_there.contains(&open.rows[*at].node.key)
            };
            let options = options_in(&open.rows, (0..open.rows.len()).filter(is_new));
            if let Some((index, _)) = options.iter().find(|(_, text)| comparable(text) == comparable(name)) {
                return self.click_on(&self.unnamed_if_secret(open.handle(*index)), &[]).await;
            } else if Instant::now() >= until {
                if !options.is_empty() {
                    stage.surface().send(&self.call, &Input::holding(&[Key(Keysym::Escape)], [])).await?;
                }
                return Err(none_among(name, &options));
            }
            self.await_change(change, until).await?;
        }
    }
}
