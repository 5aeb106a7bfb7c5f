//! A person's input from the live view. It goes in the way the agent's does, so any character arrives on any layout.

use std::sync::Arc;
use std::time::Duration;

use engine::{Context, Services};
use model::driver::{Authorized, Desktop, Screen};
use model::{Button, Call, Control, Direction, Input, Key, Keysym, Modifier, Point, Result, keystrokes};
use protocol::people::Holder;
use serde_json::json;

use crate::platform::Platform;
use crate::takeover::Takeover;

const LIMIT: Duration = Duration::from_secs(5);
const LIMIT_PER_CHARACTER: Duration = Duration::from_millis(10);
/// By their bit in VNC's mask.
const BUTTONS: [(u8, Button); 4] = [(0, Button::Left), (1, Button::Middle), (2, Button::Right), (7, Button::Back)];
const WHEELS: [(u8, Direction); 4] =
    [(3, Direction::Up), (4, Direction::Down), (5, Direction::Left), (6, Direction::Right)];
/// They chose the character on the person's own keyboard, and have no more to say here.
const LEVEL_KEYS: [Keysym; 4] = [Keysym::ISO_Level3_Shift, Keysym::Mode_switch, Keysym::Caps_Lock, Keysym::Num_Lock];

/// Dropping it lets go of what the person holds.
pub struct HumanInput {
    person: Context,
    /// The modifiers that the person holds.
    modifiers: Vec<Key>,
    /// Those of them that are down on the desktop.
    pressed: Vec<Key>,
    /// VNC's mask.
    buttons: u8,
    is_journalled: bool,
    services: Arc<Services>,
    desktop: Arc<dyn Desktop>,
    platform: Arc<dyn Platform>,
    takeover: Arc<Takeover>,
}

fn has_bit(mask: u8, bit: u8) -> bool {
    mask & (1 << bit) != 0
}

impl HumanInput {
    pub(crate) fn new(
        person: Context,
        services: Arc<Services>,
        desktop: Arc<dyn Desktop>,
        platform: Arc<dyn Platform>,
        takeover: Arc<Takeover>,
    ) -> Self {
        Self {
            person,
            modifiers: Vec::new(),
            pressed: Vec::new(),
            buttons: 0,
            is_journalled: false,
            services,
            desktop,
            platform,
            takeover,
        }
    }

    pub async fn key(&mut self, keysym: u32, is_down: bool) -> Result<()> {
        let key = Key(Keysym::new(keysym));
        // A modifier goes down only with a key or a button. Else the shortcut would make chords of the agent's text.
        if key.modifier().is_some() {
            self.modifiers.retain(|held| *held != key);
            self.modifiers.extend(is_down.then_some(key));
            return self.hold(self.pressed.iter().copied().filter(|held| is_down || *held != key).collect()).await;
        }
        if !is_down || LEVEL_KEYS.contains(&key.0) {
            return Ok(());
        }
        let holds = |wanted| self.modifiers.iter().any(|held| held.modifier() == Some(wanted));
        let is_stop_shortcut = key.lower_case() == Key(Keysym::h)
            && [Modifier::Ctrl, Modifier::Alt, Modifier::Shift].into_iter().all(holds);
        if is_stop_shortcut {
            return self.takeover.take_control(&self.person).await;
        }
        let is_chord = [Modifier::Ctrl, Modifier::Alt, Modifier::Super].into_iter().any(holds);
        match key.character().filter(|_| !is_chord) {
            // Shift has already chosen the character.
            Some(character) => self.text(&character.to_string()).await,
            // The viewer repeats a key that is held, so none has to stay down here.
            None => {
                self.note_press().await;
                self.hold(self.modifiers.clone()).await?;
                self.platform.relay_input(&Call::detached(LIMIT), &Input::holding(&[key.lower_case()], [])).await
            }
        }
    }

    /// Types with no modifier down, not even the Ctrl of the paste that brought the text.
    pub async fn text(&mut self, text: &str) -> Result<()> {
        self.services.config.check_length("text", text)?;
        let text = keystrokes(text)?;
        self.note_press().await;
        self.hold(Vec::new()).await?;
        let call = Authorized::assume(Call::detached(LIMIT + LIMIT_PER_CHARACTER * text.len() as u32));
        let typed = self.screen(&Call::detached(LIMIT)).await?.type_text(&call, &text, &()).await;
        self.note_press().await;
        typed
    }

    pub async fn pointer(&mut self, to: Point, buttons: u8) -> Result<()> {
        let call = Call::detached(LIMIT);
        let screen = self.screen(&call).await?;
        let changed = std::mem::replace(&mut self.buttons, buttons) ^ buttons;
        let from = screen.pointer(&call).await?;
        self.services.control.note_move(from, to);

        let mut inputs = vec![Input::Move(to)];
        for (bit, button) in BUTTONS.into_iter().filter(|(bit, _)| has_bit(changed, *bit)) {
            let button = Control::Button(button);
            inputs.push(if has_bit(buttons, bit) { Input::Down(button) } else { Input::Up(button) });
        }
        for (_, direction) in WHEELS.into_iter().filter(|(bit, _)| has_bit(changed & buttons, *bit)) {
            inputs.push(Input::Wheel(direction));
        }
        if changed != 0 {
            self.note_press().await;
        }
        if changed | buttons != 0 {
            self.hold(self.modifiers.clone()).await?;
        }
        self.platform.relay_input(&call, &inputs).await
    }

    async fn screen(&self, call: &Call) -> Result<Arc<dyn Screen>> {
        self.desktop.clone().screen(call).await
    }

    async fn note_press(&mut self) {
        self.services.control.note_typing();
        if self.services.control.holder() == Holder::Agent && !self.is_journalled {
            self.is_journalled = true;
            self.takeover.journal_person(&self.person, "live_input", json!({})).await;
        }
    }

    /// Leaves just these of the person's modifiers down on the desktop.
    async fn hold(&mut self, wanted: Vec<Key>) -> Result<()> {
        let call = Call::detached(LIMIT);
        let down = self.screen(&call).await?.held().keys();
        let surplus: Vec<_> = self.pressed.iter().copied().filter(|key| !wanted.contains(key)).collect();
        let lacking: Vec<_> = wanted.iter().copied().filter(|key| !down.contains(key)).collect();
        let changes = [Input::releasing(&surplus), Input::pressing(&lacking)].concat();
        if !changes.is_empty() {
            self.platform.relay_input(&call, &changes).await?;
        }
        self.pressed = wanted;
        Ok(())
    }
}

impl Drop for HumanInput {
    fn drop(&mut self) {
        // Nothing is down on an X server that has restarted.
        if self.desktop.current_screen().is_none() {
            return;
        }
        let buttons = BUTTONS.into_iter().filter(|(bit, _)| has_bit(self.buttons, *bit));
        let mut inputs: Vec<_> = buttons.map(|(_, button)| Input::Up(Control::Button(button))).collect();
        inputs.extend(Input::releasing(&self.pressed));
        let platform = self.platform.clone();
        tokio::spawn(async move { platform.relay_input(&Call::detached(LIMIT), &inputs).await });
    }
}
