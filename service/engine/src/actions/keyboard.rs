//! Typing and pressing keys, on either target.

use std::time::Duration;

use desktop::{Screen, Stack};
use model::text::{counted, quote};
use model::{
    Button, Caret, Chord, Code, Error, FieldKind, Input, Key, Keysym, Receiver, Result, Surface, Target, Window,
};
use protocol::Action;
use protocol::args::{KeyChange, KeyPress, Type};
use protocol::report::Via;

use super::pointer::clicking;
use crate::handle::Handle;
use crate::ready::{FOR_KEYS, FOR_POINTER};
use crate::step::{Stage, Step};

/// Text with more lines and tabs than this is no form, and asking after each would slow it.
const MAX_FOLLOWED_PARTS: usize = 16;
/// A new window gets the focus a moment after it shows.
const FOCUS_LIMIT: Duration = Duration::from_secs(1);

/// `text` as keys: any kind of line break is one Enter.
pub(crate) fn characters(text: &str) -> Result<Vec<char>> {
    let characters: Vec<char> = text.replace("\r\n", "\n").replace('\r', "\n").chars().collect();
    match characters.iter().position(|character| character.is_control() && !matches!(character, '\n' | '\t')) {
        Some(at) => Err(Error::invalid(
            "text",
            format!("character {} is a control character, which no key types. Use key", at + 1),
        )),
        None => Ok(characters),
    }
}

/// After a Tab or an Enter, the rest may go to another field.
fn parts_of(text: &[char]) -> Vec<&[char]> {
    let parts: Vec<_> = text.split_inclusive(|character| character.is_control()).collect();
    if parts.len() <= MAX_FOLLOWED_PARTS { parts } else { vec![text] }
}

impl Step<'_> {
    /// Moves the focus to where the request aims, and returns who will get the keys.
    async fn aim_keys(&mut self, caret: Caret) -> Result<(Stage, String)> {
        let (aim, mut field) = (&self.request.aim, None);
        if aim.element.is_given() {
            self.remember_scene().await?;
            let (element, point) = self.aimed_element(FOR_KEYS).await?;
            self.begin(Some(point)).await?;
            self.give_focus(&element, caret).await?;
            field = Some(element.to_string());
        } else if aim.is_given() {
            let spot = self.spot(aim, FOR_POINTER, "").await?;
            self.gate_input(Some(spot.point)).await?;
            self.begin(Some(spot.point)).await?;
            self.show_pointer(spot.point, true).await;
            self.stage().await?.surface().send(&self.call, &clicking(spot.point, Button::Left, 1, &[])).await?;
        } else if self.request.in_background {
            self.lend_focus().await?;
        } else {
            self.stage_for_input().await?;
        }
        let stage = self.stage().await?;
        let receiver = match &stage {
            Stage::Desktop(screen) => {
                screen.let_clicks_arrive(&self.call).await?;
                self.check_still_in_front().await?;
                let mut stack = screen.stack(&self.call).await?;
                if matches!(self.request.action, Action::Type(_)) && !stack.takes_text() {
                    self.await_a_focus(screen).await?;
                    stack = screen.stack(&self.call).await?;
                }
                self.reply.report.window = stack.front().cloned();
                self.reply
                    .report
                    .window
                    .as_ref()
                    .map_or("the desktop, where no window has the focus".into(), ToString::to_string)
            }
            Stage::Page(tab) => {
                format!("page {}", quote(&self.reply.report.tab.insert(tab.info(&self.call).await?).title))
            }
        };
        self.gate_input(None).await?;
        self.begin(None).await?;
        Ok((stage, field.map_or(receiver.clone(), |field| format!("{field} in {receiver}"))))
    }

    pub(crate) async fn give_focus(&mut self, element: &Handle, caret: Caret) -> Result<()> {
        if let Handle::Seen(_) = element {
            return self.click_on(element, &[]).await;
        }
        // GTK 4 can't be told to move its focus, and a spreadsheet's cursor doesn't follow it. A click in text is harmless.
        let role = element.native().map(|native| native.role()).unwrap_or_default();
        if let Some(cell) = element.native().filter(|_| role == "gridcell") {
            return self.click_cell(element, cell).await;
        }
        if element.focus(&self.call, caret).await? {
            return Ok(());
        }
        if !["textbox", "terminal", "document"].contains(&role) {
            return Err(Code::NotActionable
                .error(format!("{element} does not take the focus."))
                .remedy("Click it, or aim at the field itself."));
        }
        self.click_on(element, &[]).await?;
        if role == "textbox" && caret == Caret::End {
            self.screen()
                .await?
                .send(&self.call, &Input::holding(&[Key(Keysym::Control_L), Key(Keysym::End)], []))
                .await?;
        }
        Ok(())
    }

    /// Adds plain text to a field through accessibility. False, with nothing done, if that takes real keys.
    async fn append_natively(&mut self, text: &[char]) -> Result<bool> {
        let element = self.element(&self.request.aim.element).await?;
        let (field, Some(native)) = (element.field(&self.call).await?, element.native()) else { return Ok(false) };
        let is_plain = field.kind == FieldKind::Text
            && !field.takes_secrets
            && !field.is_read_only
            && !text.iter().any(|it| it.is_control());
        if !is_plain || native.is_disabled(&self.call).await? {
            return Ok(false);
        }
        self.begin_at(native).await?;
        let whole: String = field.value.as_str().unwrap_or_default().chars().chain(text.iter().copied()).collect();
        match element.set_text(&self.call, &whole).await {
            Err(error) if error.code == Code::Unsupported => return Ok(false),
            set => set?,
        }
        self.note_pattern("EditableText");
        self.reply.trace.receiver = Receiver::Plain;
        self.reply.say(format!("Added {} to {element}.", counted(text.len(), "character")));
        Ok(true)
    }

    pub(crate) async fn focus(&mut self) -> Result<()> {
        let (element, point) = self.aimed_element(FOR_KEYS).await?;
        self.begin(Some(point)).await?;
        self.give_focus(&element, Caret::Keep).await?;
        self.reply.say(format!("Focused {element}."));
        Ok(())
    }

    pub(crate) async fn type_text(&mut self, typing: &Type) -> Result<()> {
        let (text, delay) = (characters(&typing.text)?, Duration::from_millis(typing.delay_ms.unwrap_or(0)));
        self.reply.report.typed = Some(text.len());
        if self.request.in_background && self.request.aim.element.is_given() && self.append_natively(&text).await? {
            return Ok(());
        }
        let (stage, receiver) = self.aim_keys(Caret::End).await?;
        let is_secret = typing.secret == Some(true);
        let mut receipt = if is_secret { None } else { Some(self.start_receipt(&stage, &text).await) };
        // One character is a command as often as not, and may well open another application.
        let mut meant_for = self.reply.report.window.clone().filter(|_| text.len() > 1);
        let sent = async {
            for part in parts_of(&text) {
                // What a closing Tab or Enter does to the focus says nothing about where the text went.
                let length = part.iter().rposition(|character| !character.is_control()).map_or(0, |last| last + 1);
                let (words, ending) = part.split_at(length);
                let start = match &mut receipt {
                    Some(receipt) if !words.is_empty() => self.start_part(receipt, &stage, words).await,
                    _ => None,
                };
                let sent = self.send_text(&stage, words, delay, &mut meant_for).await;
                if let Some((receipt, start)) = receipt.as_mut().zip(start) {
                    self.end_part(receipt, start, words).await;
                } else if is_secret && !words.is_empty() {
                    self.keep_word_around_secret(&stage, words).await;
                }
                sent?;
                self.send_text(&stage, ending, delay, &mut meant_for).await?;
            }
            Ok(())
        };
        let sent = sent.await;
        if let Some(receipt) = receipt {
            self.end_receipt(receipt, &stage, &text).await;
        }
        self.account_for(sent, Via::Keyboard, format!("Typed {} into {receiver}.", counted(text.len(), "character")))
    }

    /// `meant_for` is the window that has to keep the focus, until a Tab or an Enter is sent.
    async fn send_text(
        &self,
        stage: &Stage,
        text: &[char],
        delay: Duration,
        meant_for: &mut Option<Window>,
    ) -> Result<()> {
        // Enter and Tab may bring another application to the front.
        let has_gates = self.engine.has_gates() && self.target == Target::Desktop;
        let lines = text.split_inclusive(|character| has_gates && character.is_control());
        for piece in lines.flat_map(|line| line.chunks(if delay.is_zero() { usize::MAX } else { 1 })) {
            if self.call.typed() > 0 {
                self.call.pause(delay).await?;
                self.gate_more_keys(stage).await?;
            }
            stage.surface().type_text(&self.call, piece).await?;
            meant_for.take_if(|_| piece.iter().any(|character| character.is_control()));
            if let Some(window) = meant_for {
                self.check_focus_was_kept(stage, window).await?;
            }
        }
        Ok(())
    }

    /// Text for the bare desktop would be lost. A chord may still be a shortcut of the window manager's.
    async fn await_a_focus(&self, screen: &Screen) -> Result<()> {
        let has_focus = |stack: &Stack| stack.takes_text().then_some(());
        let found = screen.wait_for(&self.call.within(FOCUS_LIMIT), "a window to take the focus", has_focus).await;
        self.call.check("a window to take the focus")?;
        found.map_err(|error| match error.code {
            Code::Timeout => Code::NotActionable
                .error("No window has the focus, so the text would go nowhere.")
                .remedy("Name a window, click into one, or open one with launch_app.")
                .detail("waitingFor", "focus"),
            _ => error,
        })
    }

    /// Keys follow the focus, which another application may take at any time.
    async fn check_focus_was_kept(&self, stage: &Stage, window: &Window) -> Result<()> {
        let Stage::Desktop(screen) = stage else { return Ok(()) };
        let stack = screen.stack(&self.call).await?;
        match stack.front().filter(|front| front.pid != window.pid && stack.window(window.xid).is_some()) {
            Some(other) => Err(Code::FocusChanged
                .error(format!("The {other} came to the front during the typing, and may have got some of the text."))
                .detail("window", other)),
            None => Ok(()),
        }
    }

    async fn gate_more_keys(&self, stage: &Stage) -> Result<()> {
        if self.engine.has_gates() {
            stage.surface().catch_up(&self.call).await?;
        }
        self.gate_input(None).await
    }

    /// What the reply calls it. A password can be entered one key at a time, so such a key is not named or stored.
    async fn name_of_chord(&mut self, stage: &Stage, chord: &Chord) -> String {
        if chord.types_a_character() && self.receiver(stage).await == Receiver::Password {
            self.reply.trace.receiver = Receiver::Password;
            return "a character's key".into();
        }
        chord.to_string()
    }

    pub(crate) async fn press(&mut self, press: &KeyPress) -> Result<()> {
        let (chord, repeat, hold) =
            (&press.key.0, press.repeat.unwrap_or(1), self.duration("holdMs", press.hold_ms, 0));
        let (stage, receiver) = self.aim_keys(Caret::Keep).await?;
        let (surface, name) = (stage.surface(), self.name_of_chord(&stage, chord).await);
        // What an earlier key_down holds stays down.
        let own: Vec<_> = chord.keys().iter().copied().filter(|key| !surface.held().keys().contains(key)).collect();
        let sent = async {
            for index in 0..repeat {
                if index > 0 {
                    self.gate_more_keys(&stage).await?;
                }
                if hold.is_zero() {
                    surface.send(&self.call, &Input::holding(&own, [])).await?;
                } else {
                    surface.send(&self.call, &Input::pressing(&own)).await?;
                    self.call.pause(hold).await?;
                    surface.send(&self.call, &Input::releasing(&own)).await?;
                }
            }
            Ok(())
        };
        let (sent, times) = (sent.await, if repeat > 1 { format!(" {repeat} times") } else { String::new() });
        self.account_for(sent, Via::Keyboard, format!("Pressed {name}{times} in {receiver}."))
    }

    pub(crate) async fn change_keys(&mut self, change: &KeyChange, down: bool) -> Result<()> {
        let (chord, (stage, receiver)) = (&change.key.0, self.aim_keys(Caret::Keep).await?);
        let (inputs, verb) = if down {
            (Input::pressing(chord.keys()), "Holding")
        } else {
            (Input::releasing(chord.keys()), "Released")
        };
        let name = self.name_of_chord(&stage, chord).await;
        let sent = stage.surface().send(&self.call, &inputs).await;
        self.account_for(sent, Via::Keyboard, format!("{verb} {name} in {receiver}."))
    }
}
