//! One parsed action, with every rule about its shape checked.

use model::text::shorten;
use model::{Code, Error, Result, Size, Target};
use serde_json::{Value, json};

use crate::action::{Access, Action, SPECS, Spec};
use crate::args::*;
use crate::schema::CATALOG;
use crate::validate::{decode, join, validate};
use crate::vocabulary::unknown_action;

pub struct Request {
    pub spec: &'static Spec,
    pub action: Action,
    /// As it was sent, without its nulls.
    pub body: Value,
    /// `target` includes what the other fields imply.
    pub common: Common,
    pub window: Option<String>,
    pub tab: Option<String>,
    pub aim: Aim,
    pub effect: Effect,
    pub paging: Paging,
    pub in_background: bool,
    /// A batch's steps, with what they inherit.
    pub steps: Vec<Request>,
}

impl Request {
    pub fn parse(body: Value, max_steps: u64) -> Result<Self> {
        let mut request = Self::parse_one(body)?;
        if let Action::Batch(batch) | Action::Sequence(batch) = &mut request.action {
            let steps = std::mem::take(&mut batch.steps);
            if steps.len() as u64 > max_steps {
                return Err(Error::invalid("steps", format!("must have at most {max_steps} items")));
            }
            for (index, step) in steps.into_iter().enumerate() {
                let step = request.parse_step(step).map_err(|error| in_step(index, error))?;
                request.steps.push(step);
            }
        }
        Ok(request)
    }

    fn parse_one(mut body: Value) -> Result<Self> {
        let name = match body.as_object().map(|fields| fields.get("action")) {
            None => return Err(Error::invalid("body", "must be a JSON object")),
            Some(None | Some(Value::Null)) => return Err(Error::invalid("action", "is required")),
            Some(Some(name)) => name.as_str().ok_or_else(|| Error::invalid("action", "must be of type string"))?,
        };
        let spec = SPECS.iter().find(|spec| spec.name == name);
        let spec = spec.ok_or_else(|| unknown_action(name))?;
        validate(&mut body, &CATALOG.actions[spec.name], "")?;
        let mut request = Self {
            spec,
            action: (spec.decode)(&body)?,
            common: decode(&body)?,
            window: decode::<InWindow>(&body)?.window,
            tab: decode::<InTab>(&body)?.tab,
            // A window's x and y are no place to point at.
            aim: Aim {
                pixel: if spec.name == "move_window" { AtPixel::default() } else { decode(&body)? },
                element: decode(&body)?,
            },
            effect: decode(&body)?,
            paging: decode(&body)?,
            in_background: decode::<Delivered>(&body)?.delivery == Some(Delivery::Background),
            steps: Vec::new(),
            body,
        };
        if matches!(&request.action, Action::ReadText(read) if read.range.is_some()) {
            // Cells have to be selected to be read as they are shown, so that takes its turn among the acts.
            static READ_CELLS: std::sync::OnceLock<Spec> = std::sync::OnceLock::new();
            request.spec = READ_CELLS.get_or_init(|| Spec { access: Access::Drive, ..spec.clone() });
        }
        request.check_shape()?;
        request.imply_target()?;
        Ok(request)
    }

    fn parse_step(&self, body: Value) -> Result<Self> {
        let mut step = Self::parse_one(body)?;
        if step.is_batch() {
            return Err(Error::invalid("action", "a batch can't contain another batch"));
        }
        // A ref says for itself where it is.
        let has_ref = step.reference().is_some();
        step.common.target = step.common.target.or(self.common.target.filter(|_| !has_ref));
        step.effect.settle_ms = step.effect.settle_ms.or(self.effect.settle_ms);
        let names_its_own =
            has_ref || matches!(&step.action, Action::FocusWindow(by) if by.app.is_some() || by.pid.is_some());
        match step.common.target {
            Some(Target::Desktop) if step.takes("window") && !names_its_own => {
                step.window = step.window.or(self.window.clone());
            }
            Some(Target::Chromium) if step.takes("tab") => step.tab = step.tab.or(self.tab.clone()),
            _ => {}
        }
        // So that the journal's copy can stand alone.
        let inherited =
            [("window", json!(step.window)), ("tab", json!(step.tab)), ("settleMs", json!(step.effect.settle_ms))];
        for (field, value) in inherited {
            if !value.is_null() && step.takes(field) {
                step.body[field] = value;
            }
        }
        Ok(step)
    }

    /// Whether it may run only if the journal has it. Letting go of keys is always safe.
    pub fn changes_things(&self) -> bool {
        self.access() != Access::Read && !matches!(self.action, Action::ReleaseAll(_))
    }

    /// What it enters, if that is marked as `secret`.
    pub fn secret(&self) -> Option<&Value> {
        self.body.get("text").or(self.body.get("value")).filter(|_| self.body["secret"] == true)
    }

    /// The secret that it enters, if it names one.
    pub fn secret_name(&self) -> Option<&str> {
        self.body["secretName"].as_str()
    }

    /// Whether what it enters must not show in its reply.
    pub fn enters_a_secret(&self) -> bool {
        self.secret().is_some() || self.secret_name().is_some()
    }

    pub fn is_batch(&self) -> bool {
        matches!(self.action, Action::Batch(_) | Action::Sequence(_))
    }

    /// A batch only reads if all its steps do.
    pub fn access(&self) -> Access {
        let only_reads = self.is_batch() && self.steps.iter().all(|step| step.spec.access == Access::Read);
        if only_reads { Access::Read } else { self.spec.access }
    }

    fn takes(&self, field: &str) -> bool {
        CATALOG.actions[self.spec.name]["properties"].get(field).is_some()
    }

    /// Every place that the request points at, with its field's path.
    pub fn aims(&self) -> Vec<(String, &Aim)> {
        let Action::Drag(drag) = &self.action else { return vec![(String::new(), &self.aim)] };
        let waypoints = (0..).zip(drag.waypoints.iter().flatten()).map(|(at, aim)| (format!("waypoints[{at}]"), aim));
        [("from".into(), &drag.from)].into_iter().chain(waypoints).chain([("to".into(), &drag.to)]).collect()
    }

    /// Whether it clicks or drags with keys held.
    pub fn has_modifiers(&self) -> bool {
        let modifiers = match &self.action {
            Action::Click(click) | Action::DoubleClick(click) | Action::RightClick(click) => &click.modifiers,
            Action::Drag(drag) => &drag.modifiers,
            _ => return false,
        };
        modifiers.as_ref().is_some_and(|keys| !keys.0.is_empty())
    }

    /// The first ref that it names, which says what target and window it is for.
    pub fn reference(&self) -> Option<u64> {
        let own = match &self.action {
            Action::ReadA11y(read) => read.root.as_ref().and_then(Locator::anchor),
            Action::Wait(wait) => wait.until.as_ref().and_then(|until| until.element.anchor()),
            _ => None,
        };
        own.or_else(|| self.aims().into_iter().find_map(|(_, aim)| aim.element.locator()?.anchor()))
    }

    /// Whether it gives a point or a region in the pixels of a picture.
    pub fn has_pixels(&self) -> bool {
        let has_region = match &self.action {
            Action::Screenshot(options) => options.region.is_some() || options.clip.is_some(),
            Action::ReadScene(read) => read.region.is_some(),
            _ => false,
        };
        has_region || self.aims().iter().any(|(_, aim)| aim.pixel.x.is_some())
    }

    /// The frame that its pixels are in, if it names one.
    pub fn frame(&self) -> Option<&str> {
        let own = match &self.action {
            Action::Drag(drag) => drag.frame.as_deref(),
            _ => None,
        };
        own.or_else(|| self.aims().into_iter().find_map(|(_, aim)| aim.pixel.frame.as_deref()))
    }

    /// The picture that the request asks for, as a screenshot or as an act's `capture`.
    pub fn shot(&self) -> Option<Shot> {
        match &self.action {
            Action::Screenshot(options) => Some(Shot {
                options: options.clone(),
                window: InWindow { window: self.window.clone() },
                element: self.aim.element.clone(),
            }),
            _ => self.effect.shot(),
        }
    }

    fn check_shape(&self) -> Result<()> {
        use Action::*;
        match &self.action {
            Type(typing) => text_or_secret("text", typing.text.is_some(), &typing.secret_name)?,
            Fill(fill) => text_or_secret("value", fill.value.is_some(), &fill.secret_name)?,
            Resize(to) => to.check()?,
            _ => {}
        }
        let needs_aim = match &self.action {
            Click(_) | DoubleClick(_) | RightClick(_) | Move(_) | Drag(_) | Fill(_) | Focus(_) => true,
            Scroll(scroll) if scroll.direction.is_none() && !self.aim.element.is_given() => {
                return Err(Error::invalid("direction", "is required, unless an element is to be scrolled into view"));
            }
            WaitForSelector(_) if self.aim.element.selector.is_none() => {
                return Err(Error::invalid("selector", "is required"));
            }
            Find(_) if !self.aim.element.is_given() => {
                return Err(Error::invalid("element", "is required, unless selector is given"));
            }
            MoveWindow(to) if [to.x, to.y, to.width, to.height] == [None; 4] => {
                return Err(Error::invalid("x", "is required, unless y, width or height is given"));
            }
            ReadText(read) => read.check(&self.aim.element).map(|()| false)?,
            ReadA11y(read) => read.root.iter().try_for_each(|root| root.check("root")).map(|()| false)?,
            Wait(wait) => wait.until.iter().try_for_each(|until| until.check()).map(|()| false)?,
            _ => false,
        };
        if self.in_background && self.aim.pixel.position.is_some() {
            return Err(Error::invalid("position", "can't go with background, since a point needs the real pointer"));
        }
        if self.in_background && self.aim.pixel.x.is_some() {
            return Err(Error::invalid(
                "delivery",
                "background needs an element or a ref, since a point needs the real pointer",
            ));
        }
        for (path, aim) in self.aims() {
            aim.check(&path, needs_aim)?;
        }
        match self.shot() {
            Some(shot) => shot.check(if matches!(self.action, Screenshot(_)) { "" } else { "capture" }),
            None => Ok(()),
        }
    }

    /// The rules that an inherited `window` or `tab` can meet.
    pub fn check_subject(&self) -> Result<()> {
        match &self.action {
            Action::FocusWindow(by) if self.window.is_none() && by.app.is_none() && by.pid.is_none() => {
                Err(Error::invalid("window", "is required, unless app or pid is given"))
            }
            Action::SwitchTab(_) if self.tab.is_none() => Err(Error::invalid("tab", "is required")),
            _ => Ok(()),
        }
    }

    fn imply_target(&mut self) -> Result<()> {
        use Target::*;
        let mut implied = vec![
            (self.spec.name, self.spec.only_on),
            ("window", self.window.as_ref().map(|_| Desktop)),
            ("delivery", self.in_background.then_some(Desktop)),
            ("tab", self.tab.as_ref().map(|_| Chromium)),
        ];
        implied
            .extend(self.aims().iter().map(|(_, aim)| ("selector", aim.element.selector.as_ref().map(|_| Chromium))));
        if let Action::ReadText(read) = &self.action {
            implied.push(("range", read.range.as_ref().map(|_| Desktop)));
        }
        if let Action::Resize(to) = &self.action {
            implied.push(("mobile", (to.mobile == Some(true)).then_some(Chromium)));
            implied.push(("deviceScaleFactor", to.device_scale_factor.filter(|it| *it != 1.0).map(|_| Chromium)));
        }
        implied.extend(self.shot().iter().flat_map(Shot::implications));
        for (cause, target) in implied.into_iter().filter_map(|(cause, target)| Some((cause, target?))) {
            let chosen = *self.common.target.get_or_insert(target);
            if chosen != target {
                let message = format!("{cause} works only on the {target} target, and this call is for {chosen}.");
                let remedy =
                    format!("Send target: \"{target}\" with only that target's fields, or do without {cause}.");
                return Err(Code::Unsupported.error(message).remedy(remedy).detail("field", cause));
            }
        }
        Ok(())
    }
}

/// Says which step of a batch a refusal is about.
pub fn in_step(index: usize, mut error: Error) -> Error {
    let step = format!("steps[{index}]");
    match error.details.get("field").and_then(Value::as_str).map(|field| shorten(field, 200)) {
        Some(field) if error.message.starts_with(&field) && error.code == Code::InvalidRequest => {
            error.message = join(&step, &error.message);
            error = error.detail("field", join(&step, &field));
        }
        _ => error.message = format!("{step}: {}", error.message),
    }
    error.detail("step", index)
}

impl AtElement {
    pub fn is_given(&self) -> bool {
        self.selector.is_some() || self.reference.is_some() || self.element.is_some()
    }

    /// Its `ref` or `element`.
    pub fn locator(&self) -> Option<Locator> {
        self.element.clone().or_else(|| Some(Locator { reference: Some(self.reference?), ..Locator::default() }))
    }

    fn check(&self, path: &str) -> Result<()> {
        let ways = [
            ("selector", self.selector.is_some()),
            ("ref", self.reference.is_some()),
            ("element", self.element.is_some()),
        ];
        at_most_one(path, &ways)?;
        self.element.iter().try_for_each(|element| element.check(&join(path, "element")))
    }
}

impl Locator {
    fn has_fields(&self) -> bool {
        self.role.is_some() || self.name.is_some() || self.text.is_some() || self.states.is_some()
    }

    pub fn is_given(&self) -> bool {
        self.has_fields() || self.reference.is_some()
    }

    /// What OCR is to find.
    pub fn ocr_words(&self) -> Option<&str> {
        self.text.as_deref().or(self.name.as_deref()).filter(|_| self.ocr == Some(true))
    }

    /// Its own ref, or that of what it is within.
    pub fn anchor(&self) -> Option<u64> {
        self.reference.or_else(|| self.within.as_ref()?.anchor())
    }

    /// Whether finding it takes the matches that are out of view too.
    pub fn counts_all(&self) -> bool {
        (self.nth.is_some() && self.as_recorded != Some(true) && self.ocr != Some(true))
            || self.within.as_ref().is_some_and(|within| within.counts_all())
    }

    fn check(&self, path: &str) -> Result<()> {
        let is_one_label = self.text.is_some() != self.name.is_some() && self.role.is_none() && self.states.is_none();
        match self.reference {
            _ if self.ocr == Some(true) && !is_one_label => {
                Err(Error::invalid(&join(path, "ocr"), "needs either text or name; pixels have no role or states"))
            }
            Some(_) if self.has_fields() || self.nth.is_some() || self.within.is_some() => {
                Err(Error::invalid(&join(path, "ref"), "can't go with other fields; use within: {ref}"))
            }
            _ if !self.is_given() => Err(Error::invalid(path, "needs a role, name, text, states or ref")),
            _ => self.within.iter().try_for_each(|within| within.check(&join(path, "within"))),
        }
    }
}

impl ReadText {
    fn check(&self, at: &AtElement) -> Result<()> {
        if self.formulas == Some(true) && self.range.is_none() {
            return Err(Error::invalid("formulas", "needs range"));
        }
        at_most_one("", &[("element", at.is_given()), ("range", self.range.is_some()), ("path", self.path.is_some())])
    }
}

impl Resize {
    pub fn size(&self) -> Option<Size> {
        Some(Size::new(self.width?, self.height?))
    }

    fn check(&self) -> Result<()> {
        match (self.width, self.height) {
            (Some(_), None) => Err(Error::invalid("height", "is required with width")),
            (None, Some(_)) => Err(Error::invalid("width", "is required with height")),
            (None, None) if self.mobile == Some(true) || self.device_scale_factor.is_some_and(|it| it != 1.0) => {
                Err(Error::invalid("width", "is required with mobile or deviceScaleFactor"))
            }
            _ => Ok(()),
        }
    }
}

impl Until {
    pub fn is_of_a_person(&self) -> bool {
        self.holder.is_some() || self.approval.is_some()
    }

    pub fn is_only_of_a_person(&self) -> bool {
        self.is_of_a_person() && !self.element.is_given() && self.title.is_none() && self.url.is_none()
    }

    fn check(&self) -> Result<()> {
        if self.element.ocr == Some(true) && self.value.is_some() {
            return Err(Error::invalid("until.value", "can't go with ocr; wait for it as text"));
        }
        let is_of_an_element =
            self.element.is_given() || self.value.is_some() || self.count.is_some() || self.element.within.is_some();
        if is_of_an_element || (self.title.is_none() && self.url.is_none() && !self.is_of_a_person()) {
            self.element.check("until")
        } else {
            Ok(())
        }
    }
}

impl Aim {
    pub fn is_given(&self) -> bool {
        self.pixel.x.is_some() || self.element.is_given()
    }

    fn check(&self, path: &str, required: bool) -> Result<()> {
        self.element.check(path)?;
        let refuse = |field, problem| Err(Error::invalid(&join(path, field), problem));
        match (self.pixel.x, self.pixel.y) {
            (Some(_), None) => refuse("y", "is required with x"),
            (None, Some(_)) => refuse("x", "is required with y"),
            (Some(_), _) if self.element.is_given() => refuse("x", "can't go with an element: point in one way only"),
            _ if self.pixel.position.is_some() && !self.element.is_given() => {
                refuse("position", "needs an element, ref or selector")
            }
            _ if required && !self.is_given() => {
                refuse("x", "is required with y, unless element, ref or selector is given")
            }
            _ => Ok(()),
        }
    }
}

impl Shot {
    pub fn region(&self) -> Option<&Region> {
        self.options.region.as_ref().or(self.options.clip.as_ref())
    }

    fn implications(&self) -> [(&'static str, Option<Target>); 5] {
        [
            ("window", self.window.window.as_ref().map(|_| Target::Desktop)),
            ("screen", self.options.screen.as_ref().map(|_| Target::Desktop)),
            ("cursor", (self.options.cursor == Some(true)).then_some(Target::Desktop)),
            ("selector", self.element.selector.as_ref().map(|_| Target::Chromium)),
            ("fullPage", (self.options.full_page == Some(true)).then_some(Target::Chromium)),
        ]
    }

    fn check(&self, path: &str) -> Result<()> {
        let areas = [
            ("region", self.options.region.is_some()),
            ("clip", self.options.clip.is_some()),
            ("selector", self.element.is_given()),
            ("fullPage", self.options.full_page == Some(true)),
        ];
        at_most_one(path, &areas).and_then(|()| self.element.check(path))
    }
}

fn text_or_secret(field: &str, has_text: bool, secret_name: &Option<String>) -> Result<()> {
    if !has_text && secret_name.is_none() {
        return Err(Error::invalid(field, "is required"));
    }
    at_most_one("", &[(field, has_text), ("secretName", secret_name.is_some())])
}

fn at_most_one(path: &str, fields: &[(&str, bool)]) -> Result<()> {
    let mut given = fields.iter().filter(|(_, given)| *given).map(|(name, _)| name);
    match (given.next(), given.next()) {
        (Some(first), Some(second)) => Err(Error::invalid(&join(path, second), format!("can't go with {first}"))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refusals_name_the_field() {
        for (body, message) in [
            (json!([]), "body: must be a JSON object"),
            (json!({"action": "clik"}), r#"action: unknown action "clik". The nearest is "click"."#),
            (
                json!({"action": "key", "key": "a", "settle_ms": 0}),
                r#"settle_ms: unknown field "settle_ms". The nearest is "settleMs"."#,
            ),
            (json!({"action": "click", "x": "1", "y": 1}), "x: must be of type number, not string"),
            (json!({"action": "click", "x": 1}), "y: is required with x"),
            (json!({"action": "click", "x": 1, "y": 1, "count": 4}), "count: must be at most 3"),
            (json!({"action": "type", "text": null}), "text: is required"),
            (json!({"action": "wait", "durationMs": -1}), "durationMs: must be at least 0"),
            (json!({"action": "key", "key": "a", "capture": {"scale": 99}}), "capture.scale: must be at most 16"),
            (
                json!({"action": "drag", "from": {"x": 1, "y": 1}, "to": {}}),
                "to.x: is required with y, unless element, ref or selector is given",
            ),
            (json!({"action": "batch", "steps": []}), "steps: must have at least 1 items"),
            (
                json!({"action": "batch", "steps": [{"action": "wait"}, {"action": "type"}]}),
                "steps[1].text: is required",
            ),
        ] {
            assert_eq!(Request::parse(body, 25).err().unwrap().message, message);
        }
    }

    #[test]
    fn steps_inherit_only_what_fits_them() {
        let steps = json!([{"action": "key", "key": "a"}, {"action": "navigate", "url": "a", "settleMs": 5.0}, {"action": "apps"}]);
        let batch =
            Request::parse(json!({"action": "batch", "window": "w", "settleMs": 0, "steps": steps}), 25).unwrap();
        let inherited: Vec<_> = batch
            .steps
            .iter()
            .map(|step| (step.common.target, step.window.as_deref(), step.effect.settle_ms))
            .collect();
        let desktop = Some(Target::Desktop);
        let chromium = Some(Target::Chromium);
        assert_eq!(inherited, [(desktop, Some("w"), Some(0)), (chromium, None, Some(5)), (desktop, None, Some(0))]);
    }

    #[test]
    fn any_value_in_any_field_parses_or_is_a_client_error() {
        let values =
            json!([null, true, 0, -1, 1.5, 1e300, u64::MAX, "", "a", "left", [], ["a"], [{}], {}, {"x": 1, "y": 2}]);
        let values = values.as_array().unwrap();
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..5000 {
            let spec = &SPECS[rng.usize(..SPECS.len())];
            let fields: Vec<_> = CATALOG.actions[spec.name]["properties"].as_object().unwrap().keys().collect();
            let mut body = json!({"action": spec.name});
            for _ in 0..rng.usize(..4) {
                body[fields[rng.usize(1..fields.len())]] = values[rng.usize(..values.len())].clone();
            }
            if let Err(error) = Request::parse(body.clone(), 25) {
                assert_eq!(error.code.http_status(), 400, "{body}");
                assert!(error.details["field"].as_str().is_some_and(|field| field != "."), "{body}: {error}");
            }
        }
    }
}
