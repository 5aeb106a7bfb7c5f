//! One element of a page.

use std::fmt;

use model::driver::Authorized;
use model::{Call, Caret, ElementBounds, Field, Link, Need, Obstacle, Point, Result, Size, position_outside};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::command::{Command, ObjectId};
use crate::prompts;
use crate::script::Frame;

#[derive(Clone)]
pub(crate) struct Element {
    pub frame: Frame,
    pub id: u64,
    pub description: String,
    /// What the pointer aims at, if not all of it.
    pub part: Option<Part>,
    /// The text that it must still have when it is pressed: a list reuses its elements for other options.
    pub option_text: Option<String>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    Words(String),
    /// From its top left corner.
    Position(Point),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Inspection {
    /// Its size, if the position is not on it.
    too_small: Option<Size>,
    point: Option<Point>,
    obstacle: Option<String>,
    by: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Control {
    id: u64,
    is_frame: bool,
    #[serde(flatten)]
    field: Field,
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

impl Element {
    pub fn new(frame: Frame, id: u64, description: impl Into<String>) -> Self {
        Self { frame, id, description: description.into(), part: None, option_text: None }
    }

    /// Calls `api.<name>` of the page scripts with this element first.
    pub async fn run<T: DeserializeOwned>(&self, call: &Call, name: &str, others: &[Value]) -> Result<T> {
        self.frame.run(call, name, [&[self.id.into()], others].concat().into()).await
    }

    /// The page's own handle of it, which has to be released.
    pub async fn in_main_world(&self, call: &Call) -> Result<ObjectId> {
        self.frame.in_main_world(call, self.frame.handle(call, "element", json!([self.id])).await?).await
    }

    /// The frames around it, from the inside out.
    pub fn owners(&self) -> Vec<&Self> {
        std::iter::successors(self.frame.owner.as_deref(), |owner| owner.frame.owner.as_deref()).collect()
    }

    pub fn key(&self) -> String {
        format!("{}/{}", self.frame.world.unique_id, self.id)
    }

    pub async fn role_and_name(&self, call: &Call) -> Result<(String, String)> {
        self.run(call, "roleAndName", &[]).await
    }

    pub async fn bounds(&self, call: &Call) -> Result<ElementBounds> {
        let mut bounds: ElementBounds = self.run(call, "bounds", &[]).await?;
        for owner in self.owners() {
            bounds = owner.run(call, "boundsThrough", &[json!(bounds)]).await?;
        }
        Ok(bounds)
    }

    /// The link that it is, or is in.
    pub async fn link(&self, call: &Call) -> Result<Option<Link>> {
        let link: Option<Link> = self.run(call, "link", &[]).await?;
        Ok(link.map(|link| Link { href: model::address::without_password(&link.href), ..link }))
    }

    pub async fn follow_link(&self, call: &Call) -> Result<()> {
        prompts::refuse_if_blocked(&self.frame.tab, call).await?;
        let follow = self.frame.by_value("followLink", json!([self.id])).with("userGesture", true);
        call.note_sent();
        self.frame.invoke(call, follow).await.map(drop)
    }

    pub async fn is_behind_modal(&self, call: &Call) -> Result<bool> {
        for element in [self].into_iter().chain(self.owners()) {
            if element.run(call, "isBehindModal", &[]).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub async fn paste(&self, call: &Call, text: &str) -> Result<bool> {
        self.frame.tab.touch();
        call.note_sent();
        self.run(call, "paste", &[text.into()]).await
    }

    /// The control that it stands for: itself, a label's field, or the one field in a wrapper.
    pub async fn control(&self, call: &Call) -> Result<(Self, Field)> {
        let Control { id, is_frame, field } = self.run(call, "control", &[]).await?;
        if is_frame && let Some(editor) = self.editor_inside(call).await? {
            let field = editor.field(call).await?;
            return Ok((editor, field));
        }
        Ok((Self { id, ..self.clone() }, field))
    }

    /// Many rich-text editors are a frame whose whole body is editable.
    async fn editor_inside(&self, call: &Call) -> Result<Option<Self>> {
        let Some(frame) = self.frame.child(call, self.id).await? else { return Ok(None) };
        let body: Option<u64> = frame.run(call, "editableBody", json!([])).await?;
        Ok(body.map(|id| Self::new(frame, id, &self.description)))
    }

    pub async fn inspect(&self, call: &Call, need: Need) -> Result<Result<Point, Obstacle>> {
        let mut seen: Inspection = self.run(call, "inspect", &[json!(self.part), json!(need)]).await?;
        if let Some(size) = seen.too_small {
            return Err(position_outside(self, size));
        }
        for owner in self.owners() {
            let Some(point) = seen.point else { break };
            seen = owner.run(call, "inspectThrough", &[json!(point), json!(need)]).await?;
        }
        Ok(seen.point.ok_or(match seen.obstacle.as_deref() {
            Some("hidden") => Obstacle::Hidden,
            Some("disabled") => Obstacle::Disabled,
            Some("outOfView") => Obstacle::OutOfView,
            _ => Obstacle::Covered(seen.by),
        }))
    }

    pub async fn scroll_into_view(&self, call: &Call, attempt: usize) -> Result<()> {
        self.frame.tab.touch();
        let block = ["center", "end", "start"][attempt % 3];
        self.run::<()>(call, "scrollIntoView", &[json!(self.part), block.into()]).await?;
        if self.frame.owner.is_some() {
            // Frames in other processes scroll, and are hit-tested, a frame or two later.
            self.let_it_move(call).await?;
            self.let_it_move(call).await?;
        }
        Ok(())
    }

    pub async fn let_it_move(&self, call: &Call) -> Result<()> {
        self.frame.tab.next_frame(call).await.map(drop)
    }

    /// With inner frames, Chromium routes the pointer by the last frame that it drew, so one has to pass anyway.
    pub async fn is_at_rest(&self, call: &Call) -> Result<bool> {
        Ok(self.frame.tab.frames().len() == 1 && self.run(call, "isAtRest", &[]).await?)
    }

    pub async fn focus(&self, call: &Call, caret: Caret) -> Result<bool> {
        self.frame.tab.touch();
        if let Some(has_focus) = self.run(call, "focus", &[json!(caret)]).await? {
            return Ok(has_focus);
        }
        match self.editor_inside(call).await? {
            Some(editor) => editor.run(call, "focus", &[json!(caret)]).await,
            None => self.run(call, "focusFrame", &[]).await,
        }
    }

    pub async fn field(&self, call: &Call) -> Result<Field> {
        self.run(call, "control", &[]).await
    }

    /// Replaces the selection as an input method would, so the page's own handlers and undo see a real edit.
    pub async fn set_text(&self, call: &Authorized, text: &str) -> Result<()> {
        prompts::refuse_if_blocked(&self.frame.tab, call).await?;
        call.note_sent();
        self.frame.tab.ask(call, Command::new("Input.insertText").with("text", text)).await.map(drop)
    }

    pub async fn enter_secret(&self, call: &Authorized, text: &str, caret: Caret) -> Result<bool> {
        prompts::refuse_if_blocked(&self.frame.tab, call).await?;
        self.frame.tab.touch();
        call.note_sent();
        self.run(call, "enterSecret", &[text.into(), json!(caret)]).await
    }

    pub async fn set_value(&self, call: &Call, value: &str) -> Result<bool> {
        prompts::refuse_if_blocked(&self.frame.tab, call).await?;
        self.frame.tab.touch();
        let taken = self.run(call, "setValue", &[value.into()]).await;
        if !matches!(taken, Ok(false)) {
            call.note_sent();
        }
        taken
    }

    pub async fn choose(&self, call: &Call, options: &[usize]) -> Result<()> {
        prompts::refuse_if_blocked(&self.frame.tab, call).await?;
        self.frame.tab.touch();
        call.note_sent();
        self.run(call, "choose", &[json!(options)]).await
    }
}
