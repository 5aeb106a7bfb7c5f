//! Acts that only a browser has.

use chromium::{Destination, Evaluated, Tab};
use model::text::{counted, quote};
use model::{Button, Code, Error, Result, Surface, WaitUntil};
use protocol::args::{AnswerDialog, Evaluate, Navigate, NewTab, Upload};
use protocol::report::Via;
use serde_json::Value;

use super::pointer::clicking;
use crate::ready::FOR_POINTER;
use crate::step::{Stage, Step};

impl Step<'_> {
    async fn load(&mut self, tab: Tab, destination: &Destination, until: Option<WaitUntil>) -> Result<()> {
        if !tab.is_in_front() {
            tab.bring_to_front(&self.call).await?;
        }
        self.stage = Some(Stage::Page(tab.clone()));
        self.begin(None).await?;
        let loaded = tab.navigate(&self.call, destination, until.unwrap_or_default()).await;
        let effects = self.mark.as_ref().map(|mark| tab.effects_since(mark)).unwrap_or_default();
        if let Ok(info) = tab.info(&model::Call::detached(std::time::Duration::from_millis(200))).await {
            if loaded.is_ok() && !effects.navigated {
                self.reply.say(format!("Still at {}.", quote(&info.url)));
            }
            let report = &mut self.reply.report;
            (report.url, report.title, report.http_status) = (Some(info.url), Some(info.title), effects.http_status);
        }
        loaded
    }

    pub(crate) async fn navigate(&mut self, to: &Navigate) -> Result<()> {
        let destination = Destination::parse(&to.url)?;
        let (browser, _) = self.engine.chromium.start(&self.call).await?;
        let named = browser.tab(self.request.tab.as_deref())?;
        let tab = named.clone().ready_to_leave(&self.call).await?;
        if tab.id != named.id {
            self.reply.note(format!("The tab {} was hung, so it was closed and {} took its place.", named.id, tab.id));
        }
        self.load(tab, &destination, to.wait_until).await
    }

    pub(crate) async fn new_tab(&mut self, wanted: &NewTab) -> Result<()> {
        let destination = wanted.url.as_deref().map(Destination::parse).transpose()?;
        if destination.as_ref().is_some_and(|destination| !matches!(destination, Destination::Url(_))) {
            return Err(Error::invalid("url", "must be an address, since a new tab has no history"));
        }
        let (browser, is_fresh) = self.engine.chromium.start(&self.call).await?;
        let tab = if is_fresh { browser.tab(None)? } else { browser.new_tab(&self.call).await? };
        self.reply.say(format!("Opened the tab {}.", tab.id));
        (self.stage, self.has_changed_things) = (Some(Stage::Page(tab.clone())), true);
        let loaded = match destination {
            Some(destination) => self.load(tab.clone(), &destination, wanted.wait_until).await,
            None => self.begin(None).await,
        };
        self.reply.report.tab = tab.info(&self.call).await.ok();
        loaded
    }

    pub(crate) async fn switch_tab(&mut self) -> Result<()> {
        let tab = self.tab()?;
        self.has_changed_things = !tab.is_in_front();
        tab.bring_to_front(&self.call).await?;
        self.begin(None).await?;
        let info = tab.info(&self.call).await?;
        self.reply.say(format!("Switched to the tab {}: {}.", info.id, quote(&info.url)));
        self.reply.report.tab = Some(info);
        Ok(())
    }

    pub(crate) async fn close_tab(&mut self) -> Result<()> {
        let (browser, tab) = (self.engine.chromium.running()?, self.tab()?);
        if browser.open_tabs().len() == 1 {
            // Chromium would exit, and forget its session's logins.
            let empty = browser.new_tab(&self.call).await?;
            self.reply.note(format!("It was the last tab, so the empty tab {} took its place.", empty.id));
        }
        tab.close(&self.call).await?;
        self.reply.say(format!("Closed the tab {}.", tab.id));
        (self.reply.report.closed, self.has_changed_things) = (Some(true), true);
        self.stage = Some(Stage::Page(browser.tab(None)?));
        self.begin(None).await
    }

    pub(crate) async fn evaluate(&mut self, script: &Evaluate) -> Result<()> {
        let tab = self.tab()?;
        tab.check()?;
        self.begin(None).await?;
        match tab.evaluate(&self.call, &script.expression).await? {
            Evaluated::Json(json) => {
                let (shown, value) = (self.page_of(&json), serde_json::from_str::<Value>(&json));
                match value {
                    Ok(value) if shown == json => self.reply.report.value = Some(value),
                    _ => self.reply.report.text = Some(shown.clone()),
                }
                self.reply.say(shown);
            }
            Evaluated::Undefined => {
                self.reply.say("undefined");
                self.reply.report.value = Some(Value::Null);
            }
            Evaluated::Interrupted => self.reply.say("The page went away before the script gave a value."),
        }
        Ok(())
    }

    pub(crate) async fn answer_dialog(&mut self, answer: &AnswerDialog) -> Result<()> {
        if self.request.tab.is_none() {
            self.stage = self.engine.chromium.running()?.tab_with_dialog().map(Stage::Page);
        }
        let (tab, accept) = (self.tab()?, answer.accept.unwrap_or(true));
        self.begin(None).await?;
        let dialog = tab.answer_dialog(&self.call, accept, answer.text.clone()).await?;
        self.has_changed_things = true;
        self.reply.say(format!("{} the {dialog}.", if accept { "Accepted" } else { "Dismissed" }));
        Ok(())
    }

    pub(crate) async fn upload(&mut self, upload: &Upload) -> Result<()> {
        let mut files = Vec::new();
        for path in upload.paths.as_slice() {
            files.push(self.engine.host.granted_file("paths", path).await?.to_string_lossy().into_owned());
        }
        if files.is_empty() {
            return Err(Error::invalid("paths", "must name at least one file"));
        }
        let (aim, tab) = (&self.request.aim, self.tab()?);
        self.stage_for_input().await?;
        // A file input is often hidden behind a button, so it needn't be ready.
        let element = if aim.element.is_given() {
            self.element(&aim.element).await?
        } else {
            self.aimed_element(FOR_POINTER).await?.0
        };
        let element = element.page().ok_or_else(|| Error::internal("Not an element of a page."))?;
        self.begin(None).await?;
        let account = format!("Gave {} to {element}.", counted(files.len(), "file"));
        if element.give_files(&self.call, &files).await? {
            return self.account_for(Ok(()), Via::Dom, account);
        }
        let point = self.spot(aim, FOR_POINTER, "").await?.point;
        let click = clicking(point, Button::Left, 1, &[]);
        let given = element.give_files_through(&self.call, &files, tab.send(&self.call, &click)).await;
        // A dialog in place of the picker is no upload.
        given.map_err(
            |error| if error.code == Code::DialogOpen { Code::NotActionable.error(error.message) } else { error },
        )?;
        self.account_for(Ok(()), Via::Pointer, account)
    }
}
