//! Anthropic's computer and browser toolsets, and the `computer` tools before them.

mod browser;
mod computer;
mod members;
mod outline;
mod state;

use model::{Rect, Result, Target};
use protocol::vendors::{AnthropicResults, AnthropicTool, AnthropicTurn, Declaration};
use serde_json::{Value, json};

pub use self::state::Memory;
#[cfg(test)]
pub(crate) use self::{browser::MEMBERS as BROWSER_MEMBERS, computer::MEMBERS as COMPUTER_MEMBERS};
use crate::Machine;
use crate::fields::{Field, with};
use crate::turn::{NOT_EXECUTED, Picture, Turn};
use crate::view::View;

const COMPUTER_NOT_EXECUTED: &str = "Not executed: an earlier computer action in this turn failed.";

pub fn declare(tool: Option<AnthropicTool>, targets: &[Target], monitor: Rect) -> Declaration {
    let display = View::of_desktop(monitor).size();
    let toolset = |target: &Target| match target {
        Target::Desktop => json!({"type": "computer_toolset_20260801"}),
        Target::Chromium => json!({"type": "browser_toolset_20260801"}),
    };
    let older = |kind: &str, beta, enable_zoom: Option<bool>| {
        let tool = json!({
            "type": kind,
            "name": "computer",
            "display_width_px": display.width,
            "display_height_px": display.height,
        });
        (vec![with(tool, json!({"enable_zoom": enable_zoom}))], vec![beta])
    };
    let (tools, betas) = match tool {
        None => (targets.iter().map(toolset).collect(), Vec::new()),
        Some(AnthropicTool::ComputerToolset) => (vec![toolset(&Target::Desktop)], Vec::new()),
        Some(AnthropicTool::BrowserToolset) => (vec![toolset(&Target::Chromium)], Vec::new()),
        Some(AnthropicTool::November2025) => older("computer_20251124", "computer-use-2025-11-24", Some(true)),
        Some(AnthropicTool::January2025) => older("computer_20250124", "computer-use-2025-01-24", None),
        Some(AnthropicTool::October2024) => older("computer_20241022", "computer-use-2024-10-22", None),
    };
    Declaration { tools, betas, parameters: Default::default(), display }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Computer,
    Browser,
    /// One tool, whose input names the action.
    OlderComputer,
}

fn family_of(block: &Value) -> Option<Family> {
    match (block["type"].as_str()?, &block["toolset_name"]) {
        ("tool_use", toolset) if toolset == "computer" => Some(Family::Computer),
        ("tool_use", toolset) if toolset == "browser" => Some(Family::Browser),
        ("tool_use", Value::Null) if block["name"] == "computer" => Some(Family::OlderComputer),
        _ => None,
    }
}

pub async fn answer(machine: &impl Machine, memory: &mut Memory, request: &AnthropicTurn) -> Result<AnthropicResults> {
    let calls = Field::list(&request.content, "content").filter_map(|block| Some((family_of(block.value)?, block)));
    let calls: Vec<_> = calls.collect();
    calls.iter().try_for_each(|(_, block)| block.get("id").text().map(drop))?;
    let mut turn = Turn::new(machine, "tool_use", "content", calls.len())?;
    let mut content = Vec::new();
    for (family, block) in &calls {
        let outcome = match family {
            Family::Browser if turn.has_failed() => Err(NOT_EXECUTED.into()),
            _ if turn.has_failed() => Err(COMPUTER_NOT_EXECUTED.into()),
            _ => {
                let outcome = match family {
                    Family::Browser => browser::carry_out(&mut turn, memory, block).await,
                    _ => computer::carry_out(&mut turn, block, *family == Family::OlderComputer).await,
                };
                turn.conclude(outcome).await
            }
        };
        let result = json!({
            "tool_use_id": block.value["id"],
            "toolset_name": block.value["toolset_name"],
            "is_error": outcome.is_err().then_some(true),
            "content": outcome.unwrap_or_else(|failure| vec![text(failure)]),
        });
        content.push(with(json!({"type": "tool_result"}), result));
    }
    Ok(AnthropicResults { content, deskhand: turn.outcome() })
}

fn text(text: impl Into<String>) -> Value {
    json!({"type": "text", "text": text.into()})
}

fn image(Picture { mime_type, data }: Picture) -> Value {
    json!({"type": "image", "source": {"type": "base64", "media_type": mime_type, "data": data}})
}
