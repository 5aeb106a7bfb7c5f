//! The engine's view of this crate. Each method forwards to the file that has its topic.

use std::collections::HashMap;
use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use model::driver::{
    self, ArrivalCheck, Authorized, Checkpoint, Element, FocusMark, NativeElement, Surface, Watch, WindowChange,
    WindowTreeOptions,
};
use model::{
    Accessibility, Call, Caret, Expected, Field, Held, Input, Monitor, Need, Notice, Observed, Obstacle, Pixels, Point,
    Rect, Result, Size, Stack, Tree, Window,
};
use tokio::time::Instant;

use crate::a11y::{Focus, Native};
use crate::settle::ScreenWatch;
use crate::{Desktop, Screen};

fn boxed(focus: Focus) -> Box<dyn driver::Focus> {
    Box::new(focus)
}

#[async_trait]
impl driver::Desktop for Desktop {
    fn current_screen(&self) -> Option<Arc<dyn driver::Screen>> {
        Some(Arc::new(self.current()?))
    }

    async fn screen(self: Arc<Self>, call: &Call) -> Result<Arc<dyn driver::Screen>> {
        Ok(Arc::new(Desktop::screen(&self, call).await?))
    }

    async fn tree(
        self: Arc<Self>,
        call: &Call,
        stack: &Stack,
        family: &[Window],
        options: &WindowTreeOptions,
    ) -> Result<Result<Tree<Arc<dyn Element>>, String>> {
        let screen = Desktop::screen(&self, call).await?;
        let tree = self.accessibles.tree(call, screen, stack, family, options).await?;
        Ok(tree.map(|tree| tree.map(|native| Arc::new(native) as Arc<dyn Element>)))
    }

    async fn sheet(
        self: Arc<Self>,
        call: &Call,
        stack: &Stack,
        window: &Window,
    ) -> Result<Option<Box<dyn driver::Sheet>>> {
        let screen = Desktop::screen(&self, call).await?;
        let sheet = self.accessibles.sheet(call, screen, stack, window).await?;
        Ok(sheet.map(|sheet| Box::new(sheet) as Box<dyn driver::Sheet>))
    }

    async fn accessibility(&self, call: &Call, pids: &[u32]) -> HashMap<u32, Accessibility> {
        self.accessibles.reach(call, pids).await
    }

    async fn focused(&self, call: &Call, window: &Window) -> Result<Option<Box<dyn driver::Focus>>> {
        Ok(self.accessibles.focused(call, window).await?.map(boxed))
    }

    async fn focused_by_now(&self, call: &Call, window: &Window) -> Result<Option<Box<dyn driver::Focus>>> {
        Ok(self.accessibles.focused_by_now(call, window).await?.map(boxed))
    }

    async fn notices_since(&self, call: &Call, window: &Window, moment: Instant) -> Result<Vec<Notice>> {
        self.accessibles.notices_since(call, window, moment).await
    }

    fn focus_mark(&self) -> FocusMark {
        self.accessibles.focus_mark()
    }

    async fn focused_since(
        &self,
        call: &Call,
        window: &Window,
        mark: FocusMark,
    ) -> Result<Option<Vec<Box<dyn driver::Focus>>>> {
        let holders = self.accessibles.focused_since(call, window, mark).await?;
        Ok(holders.map(|holders| holders.into_iter().map(boxed).collect()))
    }
}

#[async_trait]
impl Surface for Screen {
    async fn size(&self, call: &Call) -> Result<Size> {
        Screen::size(self, call).await
    }

    async fn pointer(&self, call: &Call) -> Result<Point> {
        Screen::pointer(self, call).await
    }

    async fn send(&self, call: &Authorized, inputs: &[Input]) -> Result<()> {
        Screen::send(self, call, inputs).await
    }

    async fn type_text(&self, call: &Authorized, text: &[char], between_bursts: &dyn Checkpoint) -> Result<()> {
        Screen::type_text(self, call, text, between_bursts).await
    }

    async fn catch_up(&self, call: &Call) -> Result<()> {
        Screen::catch_up(self, call).await
    }

    fn held(&self) -> &Held {
        &self.0.held
    }

    async fn watch(&self, call: &Call, near: Option<Point>) -> Result<Box<dyn Watch>> {
        Ok(Box::new(ScreenWatch::start(self.clone(), call, near, None).await?))
    }

    fn next_change(&self, limit: Duration) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(Screen::next_change(self, limit))
    }
}

#[async_trait]
impl driver::Screen for Screen {
    async fn stack(&self, call: &Call) -> Result<Stack> {
        Screen::stack(self, call).await
    }

    async fn layout(&self, call: &Call) -> Result<(Size, Vec<Monitor>)> {
        Screen::layout(self, call).await
    }

    async fn has_process_at(&self, call: &Call, point: Point, pid: u32) -> Result<bool> {
        Screen::has_process_at(self, call, point, pid).await
    }

    fn activations(&self) -> u64 {
        self.0.activity.borrow().activations
    }

    async fn capture(&self, call: &Call, area: Rect, with_cursor: bool) -> Result<Pixels> {
        Screen::capture(self, call, area, with_cursor).await
    }

    fn has_drawn_since(&self, moment: Instant, area: Rect) -> bool {
        self.0.activity.borrow().last_drawn_in(&[area]).is_some_and(|drawn| drawn >= moment)
    }

    async fn watch_window(&self, call: &Call, xid: u32) -> Result<Box<dyn Watch>> {
        Ok(Box::new(ScreenWatch::start(self.clone(), call, None, Some(xid)).await?))
    }

    async fn let_clicks_arrive(&self, call: &Call) -> Result<()> {
        Screen::let_clicks_arrive(self, call).await
    }

    async fn ping(&self, call: &Call, window: &Window) -> Result<bool> {
        Screen::ping(self, call, window).await
    }

    async fn activate(&self, call: &Authorized, window: &Window) -> Result<Window> {
        Screen::activate(self, call, window).await
    }

    async fn focus_without_raising(&self, call: &Authorized, window: &Window) -> Result<()> {
        Screen::focus_without_raising(self, call, window).await
    }

    async fn change_window(&self, call: &Authorized, window: &Window, change: WindowChange) -> Result<()> {
        Screen::change_window(self, call, window, change).await
    }

    async fn resize(&self, call: &Authorized, size: Option<Size>) -> Result<Size> {
        Screen::resize(self, call, size).await
    }

    async fn read_clipboard(&self, call: &Authorized) -> Result<String> {
        self.0.clipboard.read(call).await
    }

    async fn write_clipboard(&self, call: &Authorized, text: &str) -> Result<()> {
        self.0.clipboard.write(call, text).await
    }
}

#[async_trait]
impl driver::Focus for Focus {
    fn role(&self) -> &str {
        self.role
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn is_password(&self) -> bool {
        self.is_password
    }

    async fn text(&self, call: &Call) -> Option<String> {
        Focus::text(self, call).await
    }

    async fn has_read(&self, call: &Call, typed: &str) -> bool {
        Focus::has_read(self, call, typed).await
    }
}

#[async_trait]
impl Element for Native {
    fn key(&self) -> String {
        self.object.key()
    }

    fn described_as(&self, description: String) -> Arc<dyn Element> {
        Arc::new(Self { description, ..self.clone() })
    }

    fn as_native(&self) -> Option<&dyn NativeElement> {
        Some(self)
    }

    fn at_words(&self, words: &str) -> Option<Arc<dyn Element>> {
        Some(Arc::new(Self { words: Some(words.into()), ..self.clone() }))
    }

    fn at_position(&self, position: Point) -> Option<Arc<dyn Element>> {
        Some(Arc::new(Self { position: Some(position), ..self.clone() }))
    }

    async fn expect(&self, call: &Authorized, input: Expected) -> Result<Box<dyn ArrivalCheck>> {
        Native::expect(self, call, input).await
    }

    async fn inspect(&self, call: &Call, need: Need) -> Result<Result<Point, Obstacle>> {
        Native::inspect(self, call, need).await
    }

    async fn scroll_into_view(&self, call: &Authorized, attempt: usize, extends_selection: bool) -> Result<()> {
        Native::scroll_into_view(self, call, attempt, extends_selection).await
    }

    async fn let_it_move(&self, call: &Call) -> Result<()> {
        Native::let_it_move(self, call).await
    }

    async fn segments(&self, call: &Call) -> Result<Vec<(String, Arc<dyn Element>)>> {
        let segments = Native::segments(self, call).await?.into_iter();
        Ok(segments.map(|(part, segment)| (part.into(), Arc::new(segment) as Arc<dyn Element>)).collect())
    }

    async fn field(&self, call: &Call) -> Result<Field> {
        Native::field(self, call).await
    }

    async fn focus(&self, call: &Authorized, caret: Caret) -> Result<bool> {
        Native::focus(self, call, caret).await
    }

    async fn set_text(&self, call: &Authorized, text: &str) -> Result<()> {
        Native::set_text(self, call, text).await
    }

    async fn set_value(&self, call: &Authorized, value: &str) -> Result<bool> {
        Native::set_value(self, call, value).await
    }

    async fn choose(&self, call: &Authorized, options: &[usize]) -> Result<()> {
        Native::choose(self, call, options).await
    }

    async fn selectable_text(&self, call: &Call) -> Result<Observed<String>> {
        Native::selectable_text(self, call).await
    }

    async fn select(&self, call: &Authorized, characters: Range<usize>) -> Result<()> {
        Native::select(self, call, characters).await
    }

    async fn selection(&self, call: &Call) -> Result<Option<Range<usize>>> {
        Native::selection(self, call).await
    }
}

#[async_trait]
impl NativeElement for Native {
    fn window(&self) -> u32 {
        self.around.window
    }

    fn role(&self) -> &str {
        self.role
    }

    fn has_cell_editor(&self) -> bool {
        self.object.app.is_libreoffice()
    }

    fn needs_enter(&self) -> bool {
        self.role == "combobox" && self.object.app.is_libreoffice()
    }

    async fn bounds(&self, call: &Call) -> Result<Option<Rect>> {
        Native::bounds(self, call).await
    }

    async fn is_disabled(&self, call: &Call) -> Result<bool> {
        Native::is_disabled(self, call).await
    }

    async fn has_focus(&self, call: &Call) -> Result<bool> {
        Native::has_focus(self, call).await
    }

    fn is_in_popup(&self) -> bool {
        self.around.floats
    }

    fn is_in_scroller(&self) -> bool {
        self.around.scroller.is_some()
    }

    fn is_in_web_page(&self) -> bool {
        self.around.is_web_page
    }

    async fn cell_input(&self, call: &Call) -> Result<Option<String>> {
        Native::cell_input(self, call).await
    }

    async fn is_current_cell(&self, call: &Call) -> Result<bool> {
        Native::is_current_cell(self, call).await
    }

    async fn look_for_words(&self, call: &Authorized, words: &str, nth: Option<usize>) -> Result<()> {
        Native::look_for_words(self, call, words, nth).await
    }

    async fn paragraph_to_enter(&self, call: &Call, place: usize) -> Result<Option<Arc<dyn Element>>> {
        Ok(Native::paragraph_to_enter(self, call, place).await?.map(|paragraph| Arc::new(paragraph) as _))
    }

    async fn needs_a_click_to_drag(&self, call: &Call) -> Result<bool> {
        self.is_slide_without_the_focus(call).await
    }

    async fn press(&self, call: &Authorized) -> Result<Option<String>> {
        Native::press(self, call).await
    }
}
