//! Writer's document, whose children are only what is in view.
//!
//! A paragraph names its neighbours as relatives, but nobody may ask for those: an object that is made for a paragraph out
//! of view goes on saying so after it has been scrolled in.

use atspi::Role;
use futures::future::try_join_all;
use model::driver::Authorized;
use model::text::places_of_words;
use model::{Call, Gap, GapKind, Rect, Result, Tree};

use super::native::Native;
use super::object::Object;
use super::office_bar::{Bar, MAX_STEPS};

const MAX_NESTING: usize = 16;
/// If the text ends further above the view's edge than this, none follows.
const MAX_PARAGRAPH_GAP: i32 = 60;

/// Those in view, in the order of the document.
pub(super) async fn paragraphs(call: &Call, document: &Object) -> Result<Vec<Object>> {
    let mut parts = vec![(document.clone(), false)];
    for _ in 0..MAX_NESTING {
        let each = parts.into_iter().map(async |(object, is_paragraph)| {
            if is_paragraph {
                return Ok(vec![(object, true)]);
            }
            let each = object.children(call).await?.into_iter().map(async |child| {
                child.role(call).await.map(|kind| (child, kind.is(&[Role::Paragraph, Role::Heading])))
            });
            try_join_all(each).await
        });
        parts = try_join_all(each).await?.concat();
    }
    Ok(parts.into_iter().map(|(object, _)| object).collect())
}

async fn vertical_bar(call: &Call, document: &Object) -> Result<Option<Bar>> {
    let Some(pane) = document.parent(call).await? else { return Ok(None) };
    Ok(Bar::all_in(call, &pane).await?.into_iter().find(|bar| bar.is_vertical))
}

/// Pages from the start until `words` are in view, unless they are. If they are nowhere, it goes back.
pub(super) async fn scroll_to_words(call: &Authorized, document: &Object, words: &str) -> Result<()> {
    let are_in_view = async || {
        let paragraphs = paragraphs(call, document).await?;
        let texts = try_join_all(paragraphs.iter().map(|paragraph| paragraph.line(call))).await?;
        let text = texts.into_iter().flatten().collect::<Vec<_>>().join("\n");
        Ok::<_, model::Error>(!places_of_words(&text, words).is_empty())
    };
    if are_in_view().await? {
        return Ok(());
    }
    let Some(bar) = vertical_bar(call, document).await? else { return Ok(()) };
    bar.move_to(call, 0).await?;
    for _ in 0..MAX_STEPS {
        if are_in_view().await? {
            return Ok(());
        } else if !bar.next_page(call).await? {
            break;
        }
    }
    bar.move_to(call, bar.start).await.map(drop)
}

/// `in_view` is the tree below the document, which lies at `area`.
pub(super) async fn gap_beyond_view(
    call: &Call,
    document: &Object,
    area: Rect,
    in_view: &Tree<Native>,
) -> Result<Option<Gap>> {
    let (attributes, bar) = futures::try_join!(document.attributes(call), vertical_bar(call, document))?;
    let has_more = attributes.get("total-pages").is_some_and(|pages| pages != "1")
        || bar.is_some_and(|bar| bar.start > 0)
        || in_view.nodes.iter().any(|(node, _)| node.bounds.bottom() + MAX_PARAGRAPH_GAP > area.bottom());
    Ok(has_more
        .then(|| GapKind::Pages.because("Writer offers only the text in view. select_text scrolls to any words.")))
}
