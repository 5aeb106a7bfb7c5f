//! The browser toolset, which drives Chromium's pages.

use model::{Chord, Code, Error, Key, Keysym, Rect, Result, Target};
use protocol::Report;
use serde_json::{Value, json};

use super::members::{Plan, clicking, common, content, is_click, scrolling};
use super::outline::{self, MAX_READ_CHARS};
use super::state::{Memory, browser_state, in_words, one_line};
use super::text;
use crate::Machine;
use crate::fields::{Field, action, with};
use crate::turn::{Done, Turn};
use crate::view::View;

pub(crate) const MEMBERS: &str = "navigate screenshot zoom left_click right_click middle_click double_click \
    triple_click hover mouse_move left_mouse_down left_mouse_up left_click_drag scroll scroll_to type key hold_key wait \
    form_input read_page find get_page_text new_tab list_tabs switch_tab close_tab file_upload javascript_exec \
    read_console read_network";
const MAX_PAUSE_MS: u64 = 30_000;
/// No member is meant for dialogs, so they are answered as at a keyboard.
const ANSWERING: &str = "Use key with Enter to accept it or Escape to dismiss it, or type to answer a prompt.";
/// Each costs a search of a page that is too long to read whole.
const MAX_SEARCHES: usize = 3;

pub(super) async fn carry_out(
    turn: &mut Turn<'_, impl Machine>,
    memory: &mut Memory,
    block: &Field<'_>,
) -> Result<Vec<Value>> {
    let name = Field::new(&block.value["name"], "name");
    let input = Field::new(&block.value["input"], "input");
    let has_pixels = name.value == "screenshot" || name.value == "zoom" || input.get("target").get("x").is_given();
    let viewport = if has_pixels { turn.machine.viewport(input.value["tab_id"].as_str()).await } else { None };
    let plan = |monitor: Rect| {
        // If the page can't tell its size, the action will say why.
        let view = View::of_browser(viewport.unwrap_or(monitor.size()));
        let tab = json!({"tab": input.get("tab_id").optional(Field::text)?});
        let mut plan = translate(&name, input.arguments()?, &view)?;
        for each in plan.actions.iter_mut().filter(|each| each["action"] != "new_tab") {
            *each = with(each.take(), tab.clone());
        }
        Ok((plan, tab))
    };
    let (Plan { actions, confirmation }, tab) = turn.prepare(block, plan).await?;
    let member = name.text()?;
    memory.pass_over_earlier_downloads(turn.machine);

    let mut done = match turn.run(Target::Chromium, actions).await {
        Err(error) => match answer_to_dialog(member, &input, &error) {
            Some(answer) => turn.act(Target::Chromium, action("dialog", [answer, tab.clone()])).await,
            None => Err(error),
        },
        done => done,
    }
    .map_err(in_members_terms)?;
    // The API takes nothing but the state as the result of these. So downloads wait for a result that can name them.
    if matches!(member, "new_tab" | "list_tabs" | "switch_tab" | "close_tab") {
        let state = browser_state(turn, member, &done.report, &[]).await;
        return state.map(|state| vec![state]).map_err(|error| match member {
            "list_tabs" => error,
            _ => error.also(format!("{member} itself was done.")).detail("sent", true),
        });
    }
    let downloads = memory.new_downloads(turn.machine);
    let state = browser_state(turn, member, &done.report, &downloads).await.ok();
    let downloads = downloads.iter().map(in_words).map(text);
    let dialog = done.report.dialog.take().map(|dialog| text(format!("The page opened the {dialog}. {ANSWERING}")));
    let front = state.as_ref().and_then(|state| state["tabs"].as_array()?.iter().find(|tab| tab["active"] == true));
    let tab_id = tab["tab"].as_str().or(front.and_then(|tab| tab["tab_id"].as_str())).unwrap_or_default();
    // They tell the model that the browser has restarted, or that a hung tab was replaced.
    let notes = done.report.notes.take().filter(|_| member == "navigate").map(|notes| text(notes.join(" ")));
    let blocks = match member {
        "navigate" if dialog.is_some() => Vec::new(),
        "navigate" => content(&arrival(&done.report), done),
        "read_page" => vec![text(outline::page(&done.report, input.value["filter"] == "interactive"))],
        "find" => vec![text(find(turn, input.get("query").text()?, &tab, done).await?)],
        "get_page_text" | "javascript_exec" => vec![text(written(done.report))],
        "read_console" | "read_network" => vec![text(memory.news(tab_id, done.report.entries))],
        _ => content(&confirmation, done),
    };
    Ok(blocks.into_iter().chain(notes).chain(dialog).chain(downloads).chain(state).collect())
}

fn translate(name: &Field, input: &Field, view: &View) -> Result<Plan> {
    let member = name.text()?;
    let target = input.get("target");
    let place = |at: &Field| {
        if at.value["type"] == "ref" || at.get("ref").is_given() {
            element(&at.get("ref"))
        } else if at.value.is_object() {
            view.place(at)
        } else {
            Err(at.must_be("an object with x and y, or with ref"))
        }
    };
    let on_element = |name, more, verb: &str| {
        let aim = element(&target.get("ref"))?;
        let confirmation = format!("{verb} ref_{}.", aim["ref"]);
        Ok::<_, Error>(Plan::new(action(name, [aim, more]), confirmation))
    };
    let reading = |name, fields| Plan::new(action(name, [fields]), "");
    // Beyond a cap, `limit`, `depth` and `maxChars` are lowered to it.
    let whole_tree = json!({"limit": 2000, "maxChars": 1_000_000});
    Ok(match member {
        _ if is_click(member) => clicking(member, place(&target)?, input.get("modifiers").modifiers()?),
        "navigate" => reading("navigate", json!({"url": input.get("url").text()?})),
        "hover" => Plan::new(action("move", [place(&target)?]), "Hovered."),
        "mouse_move" => Plan::new(action("move", [place(&target)?]), "Moved the mouse."),
        "left_mouse_down" => Plan::new(action("mouse_down", [place(&target)?]), "Mouse button pressed."),
        "left_mouse_up" => Plan::new(action("mouse_up", [place(&target)?]), "Mouse button released."),
        "left_click_drag" => {
            Plan::new(action("drag", [json!({"from": place(&input.get("from"))?, "to": place(&target)?})]), "Dragged.")
        }
        "scroll" => scrolling(input, place(&target)?, Value::Null)?,
        "scroll_to" => on_element("scroll", Value::Null, "Scrolled to")?,
        "form_input" => on_element("fill", json!({"value": input.value["value"]}), "Set the value of")?,
        "file_upload" => {
            let staged = input.get("document_ids");
            if !staged.optional(Field::items)?.unwrap_or_default().is_empty() {
                return Err(staged.invalid("no documents are staged here. Give paths of files on this machine"));
            }
            Plan::new(
                action("upload", [element(&target.get("ref"))?, json!({"paths": input.value["paths"]})]),
                "Uploaded.",
            )
        }
        "read_page" => {
            let filter = input.get("filter");
            let all = match filter.optional(Field::text)? {
                None | Some("interactive") => false,
                Some("all") => true,
                Some(_) => return Err(filter.must_be("interactive or all, or left out")),
            };
            let depth = input.get("depth").optional(|it| it.count(1..=1000))?.unwrap_or(15);
            let root = input.get("ref").optional(element)?;
            reading("read_a11y", with(whole_tree, json!({"all": all, "depth": depth, "root": root})))
        }
        "find" if outline::words(input.get("query").text()?).is_empty() => {
            return Err(input.get("query").must_be("some words about the element"));
        }
        "find" => reading("read_a11y", with(whole_tree, json!({"all": true, "depth": 32}))),
        "get_page_text" => reading("read_text", json!({"maxChars": MAX_READ_CHARS})),
        "javascript_exec" => {
            reading("evaluate", json!({"expression": input.get("text").text()?, "maxChars": MAX_READ_CHARS}))
        }
        "read_console" | "read_network" => reading(member, json!({"limit": 1000})),
        "list_tabs" => Plan::default(),
        "new_tab" => Plan::new(action(member, []), ""),
        "switch_tab" | "close_tab" => {
            input.get("tab_id").text()?;
            Plan::new(action(member, []), "")
        }
        _ => common(member, input, view, MAX_PAUSE_MS)?.ok_or_else(|| name.unknown("member", MEMBERS.split(' ')))?,
    })
}

fn element(reference: &Field) -> Result<Value> {
    let number = reference.value.as_str().and_then(|it| it.trim_start_matches("ref_").parse::<u64>().ok());
    Ok(json!({"ref": number.ok_or_else(|| reference.must_be("a ref from read_page or find, such as ref_7"))?}))
}

/// The fields of the `dialog` action that a call stands for, if an open dialog turned it away.
fn answer_to_dialog(member: &str, input: &Field, error: &Error) -> Option<Value> {
    let written = input.value["text"].as_str().filter(|_| error.code == Code::DialogOpen && !error.has_sent())?;
    match member {
        "type" if error.details.get("dialog")?["type"] == "prompt" => Some(json!({"accept": true, "text": written})),
        "key" => match written.parse::<Chord>().ok()?.keys() {
            [Key(Keysym::Return)] => Some(json!({"accept": true})),
            [Key(Keysym::Escape)] => Some(json!({"accept": false})),
            _ => None,
        },
        _ => None,
    }
}

/// Replaces the remedies that name actions which the toolset doesn't have.
fn in_members_terms(error: Error) -> Error {
    match error.code {
        Code::NoPage => error.remedy("Open a page with navigate."),
        Code::DialogOpen => error.remedy(ANSWERING),
        Code::NotActionable if error.details.contains_key("range") => error.remedy("Set it with form_input."),
        _ => error,
    }
}

fn arrival(report: &Report) -> String {
    let title = report.title.as_deref().filter(|it| !it.is_empty()).map(|it| format!(" — {}", one_line(it)));
    let status = report.http_status.map(|status| format!(" (HTTP {status})"));
    let url = one_line(report.url.as_deref().unwrap_or_default());
    format!("Navigated to {url}{}{}", title.unwrap_or_default(), status.unwrap_or_default())
}

/// A page's text, or a script's value. The API refuses a text block that is blank.
fn written(report: Report) -> String {
    let whole = report.text.or(report.value.map(|value| value.to_string())).filter(|it| !it.trim().is_empty());
    let rest = if report.truncated == Some(true) { "\n(The rest is cut off.)" } else { "" };
    whole.unwrap_or_else(|| "(empty)".into()) + rest
}

async fn find(turn: &mut Turn<'_, impl Machine>, query: &str, tab: &Value, read: Done) -> Result<String> {
    let mut nodes = read.report.nodes.unwrap_or_default();
    if read.report.truncated == Some(true) {
        for word in outline::telling_words(query).into_iter().take(MAX_SEARCHES) {
            let search = action("find", [json!({"element": {"text": word}}), tab.clone()]);
            nodes.extend(turn.act(Target::Chromium, search).await?.report.nodes.into_iter().flatten());
        }
    }
    Ok(outline::best_matches(query, &nodes))
}
