//! Giving files to a file input.

use std::time::Duration;

use model::driver::Authorized;
use model::{Call, Code, Error, Input, Result};
use serde::Deserialize;

use crate::command::Command;
use crate::state::Chooser;
use crate::tree::Extent;
use crate::{Element, Tab, input, prompts};

const CHOOSER_LIMIT: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileInput {
    id: u64,
    takes_several: bool,
    is_disabled: bool,
}

fn check_count(files: &[String], takes_several: bool) -> Result<()> {
    if files.len() > 1 && !takes_several {
        return Err(Error::invalid("paths", "this input takes only one file"));
    }
    Ok(())
}

fn intercept_pickers(enabled: bool) -> Command {
    Command::new("Page.setInterceptFileChooserDialog").with("enabled", enabled)
}

fn set_files(files: &[String]) -> Command {
    Command::new("DOM.setFileInputFiles").with("files", files)
}

/// Keeps the real picker away only while it lives, so that an ordinary click still opens it.
struct Interception<'a>(&'a Tab, Vec<String>);

impl Drop for Interception<'_> {
    fn drop(&mut self) {
        for session in &self.1 {
            self.0.browser.0.connection.tell(Some(session), intercept_pickers(false));
        }
    }
}

/// False, with nothing done, if this is neither a file input nor its label.
pub async fn give_files(element: &Element, call: &Call, files: &[String]) -> Result<bool> {
    let Some(input) = element.run::<Option<FileInput>>(call, "fileInput", &[]).await? else { return Ok(false) };
    check_count(files, input.takes_several)?;
    if input.is_disabled {
        return Err(Code::NotActionable
            .error(format!("{element} is disabled."))
            .remedy(model::Obstacle::Disabled.remedy()));
    }
    call.note_sent();
    element.frame.ask_about(call, input.id, set_files(files)).await.map(|_| true)
}

pub async fn invites_click(element: &Element, call: &Call) -> Result<bool> {
    let listeners = element.frame.click_listeners(call).await?;
    element.frame.learn_backend_ids(call, &listeners, &Extent::IN_VIEW).await?;
    element.run(call, "invitesClick", &[listeners.into()]).await
}

/// Gives the files to the picker that `click` opens. False if it opens none.
pub async fn give_files_by_click(
    element: &Element,
    call: &Authorized,
    files: &[String],
    click: &[Input],
) -> Result<bool> {
    let tab = &element.frame.tab;
    tab.update(|tab| tab.chooser = None);
    let interception = Interception(tab, vec![tab.session.clone(), element.frame.world.session.clone()]);
    for session in &interception.1 {
        tab.try_in(call, session, intercept_pickers(true)).await??;
    }
    input::send(tab, call, click).await?;
    let chooser = tab.wait_for(&call.within(CHOOSER_LIMIT), "a file picker", |tab| tab.chooser.clone()).await;
    let chooser = match chooser {
        Err(error) if error.code == Code::Timeout => return call.check("a file picker").map(|()| false),
        chooser => chooser?,
    };
    // No window opens for a picker that was intercepted.
    tab.update(|tab| tab.picker_opened = None);
    give_to_chooser(tab, call, &chooser, files).await.map(|()| true)
}

/// Gives the files to the input whose picker is open, and closes that.
pub async fn answer_picker(tab: &Tab, call: &Authorized, files: &[String]) -> Result<()> {
    let chooser = tab.read(|tab| tab.chooser.clone()).flatten().ok_or_else(|| {
        Code::NotActionable
            .error("This file picker has no file input, so upload can't give it files.")
            .remedy("Choose the files in the picker's window, on the desktop target.")
    })?;
    give_to_chooser(tab, call, &chooser, files).await?;
    prompts::close_picker(tab, call).await
}

async fn give_to_chooser(tab: &Tab, call: &Call, chooser: &Chooser, files: &[String]) -> Result<()> {
    check_count(files, chooser.takes_several)?;
    call.note_sent();
    tab.try_in(call, &chooser.session, set_files(files).with("backendNodeId", chooser.node)).await??;
    Ok(())
}
