//! A person's input from the live view. It goes in the way the agent's does, so any character arrives on any layout.

use std::sync::Arc;
use std::time::{Duration, Instant};

use desktop::Screen;
use model::{Button, Call, Control, Direction, Input, Key, Keysym, Modifier, Point, Result, Surface};
use protocol::people::{GiveControl, Holder};
use serde_json::json;

use crate::actions::keyboard::characters;
use crate::{Context, Engine};

const LIMIT: Duration = Duration::from_secs(5);
/// By their bit in VNC's mask.
const BUTTONS: [(u8, Button); 4] = [(0, Button::Left), (1, Button::Middle), (2, Button::Right), (7, Button::Back)];
const WHEELS: [(u8, Direction); 4] =
    [(3, Direction::Up), (4, Direction::Down), (5, Direction::Left), (6, Direction::Right)];
/// They chose the character on the person's own keyboard, and have no more to say here.
const LEVEL_KEYS: [Keysym; 4] = [Keysym::ISO_Level3_Shift, Keysym::Mode_switch, Keysym::Caps_Lock, Keysym::Num_Lock];

/// Dropping it lets go of what the person holds.
pub struct Hands {
    engine: Arc<Engine>,
    person: Context,
    /// What the person holds, and which of those are down on the desktop.
    modifiers: Vec<Key>,
    pressed: Vec<Key>,
    buttons: u8,
    is_journalled: bool,
}

impl Hands {
    pub fn new(engine: Arc<Engine>, person: Context) -> Self {
        Self { engine, person, modifiers: Vec::new(), pressed: Vec::new(), buttons: 0, is_journalled: false }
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
        if key.lower_case() == Key(Keysym::h) && [Modifier::Ctrl, Modifier::Alt, Modifier::Shift].into_iter().all(holds)
        {
            let take = GiveControl { holder: Holder::Human, ttl_seconds: None };
            return self.engine.give_control(&self.person, take).await.map(drop);
        }
        let is_chord = [Modifier::Ctrl, Modifier::Alt, Modifier::Super].into_iter().any(holds);
        match key.character().filter(|_| !is_chord) {
            // Shift has already chosen the character.
            Some(character) => self.text(&character.to_string()).await,
            // The viewer repeats a key that is held, so none has to stay down here.
            None => {
                self.note_press().await;
                self.hold(self.modifiers.clone()).await?;
                let (call, screen) = self.screen().await?;
                screen.relay(&call, &Input::holding(&[key.lower_case()], [])).await
            }
        }
    }

    /// Types with no modifier down, not even the Ctrl of the paste that brought the text.
    pub async fn text(&mut self, text: &str) -> Result<()> {
        self.engine.check_length("text", text)?;
        let text = characters(text)?;
        self.note_press().await;
        self.hold(Vec::new()).await?;
        let call = Call::detached(LIMIT + Duration::from_millis(10) * text.len() as u32);
        let typed = self.screen().await?.1.type_text(&call, &text).await;
        self.note_press().await;
        typed
    }

    pub async fn pointer(&mut self, to: Point, buttons: u8) -> Result<()> {
        let ((call, screen), changed) = (self.screen().await?, std::mem::replace(&mut self.buttons, buttons) ^ buttons);
        let from = screen.pointer(&call).await?;
        self.engine.people.presence.lock().note_move(from, to, Instant::now());
        let is_set = |mask: u8, bit: u8| mask & (1 << bit) != 0;
        let presses = BUTTONS.into_iter().filter(|(bit, _)| is_set(changed, *bit)).map(|(bit, button)| {
            match is_set(buttons, bit) {
                true => Input::Down(Control::Button(button)),
                false => Input::Up(Control::Button(button)),
            }
        });
        let turns =
            WHEELS.into_iter().filter(|(bit, _)| is_set(changed & buttons, *bit)).map(|(_, way)| Input::Wheel(way));
        if changed != 0 {
            self.note_press().await;
        }
        if changed | buttons != 0 {
            self.hold(self.modifiers.clone()).await?;
        }
        screen.relay(&call, &[Input::Move(to)].into_iter().chain(presses).chain(turns).collect::<Vec<_>>()).await
    }

    async fn screen(&self) -> Result<(Call, Screen)> {
        let call = Call::detached(LIMIT);
        self.engine.desktop.screen(&call).await.map(|screen| (call, screen))
    }

    async fn note_press(&mut self) {
        self.engine.people.presence.lock().note_typing(Instant::now());
        if self.engine.holder() == Holder::Agent && !std::mem::replace(&mut self.is_journalled, true) {
            self.engine.journal_person(&self.person, "live_input", json!({})).await;
        }
    }

    /// Leaves just these of the person's modifiers down on the desktop.
    async fn hold(&mut self, wanted: Vec<Key>) -> Result<()> {
        let (call, screen) = self.screen().await?;
        let down = screen.held().keys();
        let surplus: Vec<_> = self.pressed.iter().copied().filter(|key| !wanted.contains(key)).collect();
        let lacking: Vec<_> = wanted.iter().copied().filter(|key| !down.contains(key)).collect();
        let changes = [Input::releasing(&surplus), Input::pressing(&lacking)].concat();
        if !changes.is_empty() {
            screen.relay(&call, &changes).await?;
        }
        self.pressed = wanted;
        Ok(())
    }
}

impl Drop for Hands {
    fn drop(&mut self) {
        let held = BUTTONS.into_iter().filter(|(bit, _)| self.buttons & (1 << bit) != 0);
        let inputs: Vec<_> =
            held.map(|(_, button)| Input::Up(Control::Button(button))).chain(Input::releasing(&self.pressed)).collect();
        if let Some(screen) = self.engine.desktop.current() {
            tokio::spawn(async move { screen.relay(&Call::detached(LIMIT), &inputs).await });
        }
    }
}
