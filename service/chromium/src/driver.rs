//! The engine's view of this crate. Each method forwards to the type's own, or to a function in the file of its topic.

use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use model::driver::{
    self, ArrivalCheck, Authorized, BrowserLauncher, Checkpoint, OptionList, PageElement, PageTreeOptions, Scroller,
    Surface, Watch,
};
use model::{
    BrowserEnding, Call, Caret, ConsoleEntry, Destination, DeviceMetrics, Dialog, Direction, Download, ElementBounds,
    Evaluated, Exchange, Expected, Field, Held, Input, Link, Need, NetworkEntry, Observed, Obstacle, PageEffects,
    PageMark, Pixels, Point, Presence, Reading, Receiver, Rect, Result, SiteLogin, Size, TabInfo, Tree, Viewport,
    WaitUntil,
};

use crate::element::Part;
use crate::keystrokes::KeystrokeLog;
use crate::settle::PageWatch;
use crate::{
    Browser, Chromium, Element, Tab, arrival, captcha, capture, downloads, drop_files, effects, emulation, evaluate,
    input, keystrokes, listeners, lists, navigate, prompts, query, read, scrollers, selection, traffic, tree, upload,
};

fn shared_tab(tab: Tab) -> Arc<dyn driver::Tab> {
    Arc::new(tab)
}

fn shared_element(element: Element) -> Arc<dyn driver::Element> {
    Arc::new(element)
}

#[async_trait]
impl BrowserLauncher for Chromium {
    fn running(&self) -> Result<Arc<dyn driver::Browser>> {
        Ok(Arc::new(Chromium::running(self)?))
    }

    async fn start(&self, call: &Authorized) -> Result<(Arc<dyn driver::Browser>, bool)> {
        let (browser, is_fresh) = Chromium::start(self, call).await?;
        Ok((Arc::new(browser), is_fresh))
    }

    fn set_logins(&self, logins: Vec<SiteLogin>) {
        Chromium::set_logins(self, logins);
    }
}

#[async_trait]
impl driver::Browser for Browser {
    fn pid(&self) -> u32 {
        Browser::pid(self)
    }

    fn is_alive(&self) -> bool {
        Browser::is_alive(self)
    }

    async fn ending(&self) -> BrowserEnding {
        Browser::ending(self).await
    }

    fn tab(&self, id: Option<&str>) -> Result<Arc<dyn driver::Tab>> {
        Browser::tab(self, id).map(shared_tab)
    }

    fn open_tabs(&self) -> Vec<Arc<dyn driver::Tab>> {
        Browser::open_tabs(self).into_iter().map(shared_tab).collect()
    }

    fn tab_with_dialog(&self) -> Option<Arc<dyn driver::Tab>> {
        Browser::tab_with_dialog(self).map(shared_tab)
    }

    async fn tabs(&self, call: &Call) -> Result<Vec<TabInfo>> {
        Browser::tabs(self, call).await
    }

    fn unanswered_requests(&self) -> Vec<model::LogEntry> {
        crate::activity::unanswered_requests(self)
    }

    async fn await_paint(&self, call: &Call) {
        crate::paint::wait(self, call).await;
    }

    fn downloads(&self) -> Vec<Download> {
        downloads::downloads(self)
    }

    fn log_keystrokes(&self, expected: usize) -> Box<dyn driver::KeystrokeLog> {
        Box::new(keystrokes::log_keystrokes(self, expected))
    }

    async fn new_tab(&self, call: &Authorized) -> Result<Arc<dyn driver::Tab>> {
        Browser::new_tab(self, call).await.map(shared_tab)
    }

    async fn emulate(&self, call: &Authorized, metrics: Option<DeviceMetrics>) -> Result<()> {
        emulation::emulate(self, call, metrics).await
    }
}

#[async_trait]
impl driver::KeystrokeLog for KeystrokeLog {
    fn receivers(&self) -> Vec<Receiver> {
        KeystrokeLog::receivers(self)
    }

    async fn catch_up(&self, call: &Call, tab: &str, expected: usize, acknowledged: bool) {
        KeystrokeLog::catch_up(self, call, tab, expected, acknowledged).await;
    }
}

#[async_trait]
impl Surface for Tab {
    async fn size(&self, call: &Call) -> Result<Size> {
        Ok(capture::viewport(self, call).await?.size)
    }

    async fn pointer(&self, _: &Call) -> Result<Point> {
        Ok(input::pointer_position(self))
    }

    async fn send(&self, call: &Authorized, inputs: &[Input]) -> Result<()> {
        input::send(self, call, inputs).await
    }

    async fn type_text(&self, call: &Authorized, text: &[char], between_bursts: &dyn Checkpoint) -> Result<()> {
        input::type_text(self, call, text, between_bursts).await
    }

    /// Each event was acknowledged by the page when it was sent.
    async fn catch_up(&self, _: &Call) -> Result<()> {
        Ok(())
    }

    fn held(&self) -> &Held {
        &self.held
    }

    async fn watch(&self, call: &Call, near: Option<Point>) -> Result<Box<dyn Watch>> {
        Ok(Box::new(PageWatch::start(self.clone(), call, near).await))
    }

    fn next_change(&self, limit: Duration) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(Tab::next_change(self, limit))
    }
}

#[async_trait]
impl driver::Tab for Tab {
    fn id(&self) -> &str {
        &self.id
    }

    async fn info(&self, call: &Call) -> Result<TabInfo> {
        Tab::info(self, call).await
    }

    fn is_in_front(&self) -> bool {
        Tab::is_in_front(self)
    }

    fn dialog(&self) -> Option<Dialog> {
        Tab::dialog(self)
    }

    async fn prompt(&self, call: &Call) -> Result<Option<Dialog>> {
        prompts::prompt(self, call).await
    }

    async fn expect_keys(&self, call: &Call, count: usize) -> Result<Box<dyn ArrivalCheck>> {
        arrival::expect(self, call, None, Expected::Keys { count, guarded: 0 }).await
    }

    async fn main_scroller(&self, call: &Call, direction: Direction) -> Result<Option<Scroller>> {
        scrollers::main_scroller(self, call, direction).await
    }

    fn check(&self) -> Result<()> {
        Tab::check(self)
    }

    fn touch(&self) {
        Tab::touch(self);
    }

    fn mark(&self) -> PageMark {
        effects::mark(self)
    }

    fn effects_since(&self, mark: &PageMark) -> PageEffects {
        effects::effects_since(self, mark)
    }

    fn console(&self, limit: usize) -> (Vec<ConsoleEntry>, bool) {
        Tab::console(self, limit)
    }

    fn requests(&self, limit: usize) -> (Vec<NetworkEntry>, bool) {
        Tab::requests(self, limit)
    }

    async fn exchange(&self, call: &Call, id: &str) -> Result<Option<Exchange>> {
        traffic::exchange(self, call, id).await
    }

    async fn captcha(&self, call: &Call) -> Result<Option<String>> {
        captcha::captcha(self, call).await
    }

    async fn viewport(&self, call: &Call) -> Result<Viewport> {
        capture::viewport(self, call).await
    }

    async fn reveal(&self, call: &Authorized, point: Point) -> Result<Point> {
        capture::reveal(self, call, point).await
    }

    async fn capture_viewport(&self, call: &Call, viewport: &Viewport, area: Rect) -> Result<Pixels> {
        capture::capture_viewport(self, call, viewport, area).await
    }

    async fn capture_page(&self, call: &Call, area: Rect) -> Result<Pixels> {
        capture::capture_page(self, call, area).await
    }

    async fn tree(&self, call: &Call, options: &PageTreeOptions) -> Result<Tree<Arc<dyn driver::Element>>> {
        Ok(tree::tree(self, call, options).await?.map(shared_element))
    }

    async fn contents(&self, call: &Call, reading: Reading, enough: usize) -> Result<Observed<String>> {
        read::page_contents(self, call, reading, enough).await
    }

    async fn query(
        &self,
        call: &Call,
        selector: &str,
        thorough: bool,
    ) -> Result<Observed<Vec<(Arc<dyn driver::Element>, Presence)>>> {
        let matches = query::query(self, call, selector, thorough).await?;
        Ok(matches.map(|all| all.into_iter().map(|(element, presence)| (shared_element(element), presence)).collect()))
    }

    async fn similar_selectors(&self, call: &Call, selector: &str, count: usize) -> Result<Vec<String>> {
        query::similar_selectors(self, call, selector, count).await
    }

    async fn element_at(&self, call: &Call, point: Point) -> Result<Arc<dyn driver::Element>> {
        query::element_at(self, call, point).await.map(shared_element)
    }

    async fn has_focus(&self, call: &Call) -> Result<bool> {
        query::has_focus(self, call).await
    }

    async fn focused(&self, call: &Call) -> Result<Option<Arc<dyn driver::Element>>> {
        Ok(query::focused(self, call).await?.map(shared_element))
    }

    async fn bring_to_front(&self, call: &Authorized) -> Result<()> {
        Tab::bring_to_front(self, call).await
    }

    async fn ready_to_leave(&self, call: &Authorized) -> Result<Arc<dyn driver::Tab>> {
        prompts::close_picker(self, call).await?;
        navigate::ready_to_leave(self.clone(), call).await.map(shared_tab)
    }

    async fn navigate(&self, call: &Authorized, destination: &Destination, until: WaitUntil) -> Result<()> {
        navigate::navigate(self, call, destination, until).await
    }

    async fn evaluate(&self, call: &Authorized, expression: &str) -> Result<Evaluated> {
        evaluate::evaluate(self, call, expression).await
    }

    async fn answer_dialog(&self, call: &Authorized, accept: bool, text: Option<String>) -> Result<Dialog> {
        Tab::answer_dialog(self, call, accept, text).await
    }

    async fn answer_picker(&self, call: &Authorized, files: &[String]) -> Result<()> {
        upload::answer_picker(self, call, files).await
    }

    async fn close(&self, call: &Authorized) -> Result<()> {
        Tab::close(self, call).await
    }
}

#[async_trait]
impl driver::Element for Element {
    fn key(&self) -> String {
        Element::key(self)
    }

    fn described_as(&self, description: String) -> Arc<dyn driver::Element> {
        Arc::new(Self { description, ..self.clone() })
    }

    fn at_words(&self, words: &str) -> Option<Arc<dyn driver::Element>> {
        Some(Arc::new(Self { part: Some(Part::Words(words.into())), ..self.clone() }))
    }

    fn at_position(&self, position: Point) -> Option<Arc<dyn driver::Element>> {
        Some(Arc::new(Self { part: Some(Part::Position(position)), ..self.clone() }))
    }

    async fn expect(&self, call: &Authorized, input: Expected) -> Result<Box<dyn ArrivalCheck>> {
        arrival::expect(&self.frame.tab, call, Some(self), input).await
    }

    fn as_page(&self) -> Option<&dyn PageElement> {
        Some(self)
    }

    async fn inspect(&self, call: &Call, need: Need) -> Result<Result<Point, Obstacle>> {
        Element::inspect(self, call, need).await
    }

    async fn scroll_into_view(&self, call: &Authorized, attempt: usize, _: bool) -> Result<()> {
        Element::scroll_into_view(self, call, attempt).await
    }

    async fn let_it_move(&self, call: &Call) -> Result<()> {
        Element::let_it_move(self, call).await
    }

    async fn is_at_rest(&self, call: &Call) -> Result<bool> {
        Element::is_at_rest(self, call).await
    }

    async fn segments(&self, call: &Call) -> Result<Vec<(String, Arc<dyn driver::Element>)>> {
        lists::segments(self, call).await
    }

    async fn field(&self, call: &Call) -> Result<Field> {
        Element::field(self, call).await
    }

    async fn focus(&self, call: &Authorized, caret: Caret) -> Result<bool> {
        Element::focus(self, call, caret).await
    }

    async fn set_text(&self, call: &Authorized, text: &str) -> Result<()> {
        Element::set_text(self, call, text).await
    }

    async fn set_value(&self, call: &Authorized, value: &str) -> Result<bool> {
        Element::set_value(self, call, value).await
    }

    async fn choose(&self, call: &Authorized, options: &[usize]) -> Result<()> {
        Element::choose(self, call, options).await
    }

    async fn selectable_text(&self, call: &Call) -> Result<Observed<String>> {
        selection::selectable_text(self, call).await
    }

    async fn select(&self, call: &Authorized, characters: Range<usize>) -> Result<()> {
        selection::select(self, call, characters).await
    }

    async fn selection(&self, call: &Call) -> Result<Option<Range<usize>>> {
        selection::selection(self, call).await
    }
}

#[async_trait]
impl PageElement for Element {
    async fn role_and_name(&self, call: &Call) -> Result<(String, String)> {
        Element::role_and_name(self, call).await
    }

    async fn bounds(&self, call: &Call) -> Result<ElementBounds> {
        Element::bounds(self, call).await
    }

    async fn contents(&self, call: &Call, reading: Reading, enough: usize) -> Result<Observed<String>> {
        read::element_contents(self, call, reading, enough).await
    }

    async fn control(&self, call: &Call) -> Result<(Arc<dyn driver::Element>, Field)> {
        Element::control(self, call).await.map(|(control, field)| (shared_element(control), field))
    }

    async fn link(&self, call: &Call) -> Result<Option<Link>> {
        Element::link(self, call).await
    }

    async fn follow_link(&self, call: &Authorized) -> Result<()> {
        Element::follow_link(self, call).await
    }

    async fn has_focus(&self, call: &Call) -> Result<bool> {
        self.run(call, "holdsFocus", &[]).await
    }

    async fn origin(&self, call: &Call) -> Result<String> {
        self.run(call, "origin", &[]).await
    }

    async fn enter_secret(&self, call: &Authorized, text: &str, caret: Caret) -> Result<bool> {
        Element::enter_secret(self, call, text, caret).await
    }

    async fn holds_secret(&self, call: &Call, text: &str, caret: Caret) -> Result<bool> {
        self.run(call, "holdsSecret", &[text.into(), serde_json::json!(caret)]).await
    }

    async fn hears_keys(&self, call: &Call) -> Result<bool> {
        listeners::hears_keys(self, call).await
    }

    async fn is_behind_modal(&self, call: &Call) -> Result<bool> {
        Element::is_behind_modal(self, call).await
    }

    async fn twins_out_of_view(&self, call: &Call) -> Result<usize> {
        self.run(call, "twinsOutOfView", &[]).await
    }

    async fn scroll_offset(&self, call: &Call) -> Result<Point> {
        self.run(call, "scrollOffset", &[]).await
    }

    async fn list(&self, call: &Call) -> Result<OptionList> {
        lists::list(self, call).await
    }

    async fn scroll_list(&self, call: &Authorized, offset: f64) -> Result<()> {
        self.run(call, "scrollList", &[offset.into()]).await
    }

    async fn has_calendar(&self, call: &Call) -> Result<bool> {
        self.run(call, "hasCalendar", &[]).await
    }

    async fn keep_focus_on_tab(&self, call: &Authorized) -> Result<()> {
        self.run(call, "keepFocusOnTab", &[]).await
    }

    async fn blur(&self, call: &Authorized) -> Result<()> {
        self.run(call, "blur", &[]).await
    }

    async fn paste(&self, call: &Authorized, text: &str) -> Result<bool> {
        Element::paste(self, call, text).await
    }

    async fn copy(&self, call: &Call) -> Result<String> {
        self.run(call, "copy", &[]).await
    }

    async fn evaluate(&self, call: &Authorized, expression: &str) -> Result<Evaluated> {
        evaluate::evaluate_on(self, call, expression).await
    }

    async fn invites_click(&self, call: &Call) -> Result<bool> {
        upload::invites_click(self, call).await
    }

    async fn drop_files(&self, call: &Authorized, files: &[String], point: Point) -> Result<bool> {
        drop_files::drop_files(self, call, files, point).await
    }

    async fn give_files(&self, call: &Authorized, files: &[String]) -> Result<bool> {
        upload::give_files(self, call, files).await
    }

    async fn give_files_by_click(&self, call: &Authorized, files: &[String], click: &[Input]) -> Result<bool> {
        upload::give_files_by_click(self, call, files, click).await
    }
}
