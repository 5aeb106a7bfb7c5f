//! Turns in the model vendors' formats. The blocks inside are the vendors' to define.

use model::{Error, Size};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::resources::shapes;

type Blocks = Vec<Map<String, Value>>;

shapes! { (Deserialize)
    #[serde(deny_unknown_fields)]
    struct AnthropicTurn {
        /// The `content` of the model's message.
        #[schemars(with = "Blocks", length(max = 1000))]
        pub content: Vec<Value>,
    }

    #[serde(deny_unknown_fields)]
    struct OpenaiTurn {
        /// The `output` of the model's response.
        #[schemars(with = "Blocks", length(max = 1000))]
        pub output: Vec<Value>,
        pub acknowledge: Option<Acknowledge>,
    }

    #[serde(deny_unknown_fields)]
    struct GeminiTurn {
        /// The `parts` of the model's content, or the steps of an interaction.
        #[schemars(with = "Blocks", length(max = 1000))]
        pub parts: Vec<Value>,
        pub acknowledge: Option<Acknowledge>,
    }

    /// The safety checks that a person has confirmed: `true` for all of the turn's, or their ids.
    #[serde(untagged)]
    enum Acknowledge {
        All(bool),
        Only(#[schemars(length(max = 1000))] Vec<String>),
    }

    struct AnthropicQuery {
        /// By default the toolset of each target that is on.
        pub tool: Option<AnthropicTool>,
    }

    #[derive(Copy)]
    enum AnthropicTool {
        #[serde(rename = "computer_toolset_20260801")]
        ComputerToolset,
        #[serde(rename = "browser_toolset_20260801")]
        BrowserToolset,
        #[serde(rename = "computer_20251124")]
        November2025,
        #[serde(rename = "computer_20250124")]
        January2025,
        #[serde(rename = "computer_20241022")]
        October2024,
    }

    struct OpenaiQuery {
        /// By default `computer`.
        pub tool: Option<OpenaiTool>,
    }

    #[derive(Copy)]
    enum OpenaiTool {
        Computer,
        #[serde(rename = "computer_use_preview")]
        Preview,
    }

    struct GeminiQuery {
        /// By default `desktop`.
        pub environment: Option<GeminiEnvironment>,
        /// By default `generateContent`.
        pub api: Option<GeminiApi>,
    }

    #[derive(Copy)]
    enum GeminiApi {
        GenerateContent,
        Interactions,
    }

    #[derive(Copy)]
    enum GeminiEnvironment {
        Desktop,
        Browser,
    }
}

shapes! { (Serialize)
    struct Declaration {
        /// The `tools` of a request to the model.
        #[schemars(with = "Blocks")]
        pub tools: Vec<Value>,
        /// The beta features that such a request must name.
        pub betas: Vec<&'static str>,
        /// Other fields that such a request must have.
        pub parameters: Map<String, Value>,
        /// The size of the computer tools' pictures.
        pub display: Size,
    }

    struct TurnOutcome {
        pub ok: bool,
        /// How many calls succeeded. Of OpenAI's, each action counts.
        pub completed: usize,
        /// What stopped the turn.
        pub error: Option<Error>,
    }

    struct AnthropicResults {
        /// The `content` of the next user message.
        #[schemars(with = "Blocks")]
        pub content: Vec<Value>,
        pub deskhand: TurnOutcome,
    }

    struct OpenaiResults {
        /// The `input` of the next request.
        #[schemars(with = "Blocks")]
        pub input: Vec<Value>,
        pub deskhand: TurnOutcome,
    }

    struct GeminiResults {
        /// The `parts` of the next user content.
        #[schemars(with = "Blocks")]
        pub parts: Vec<Value>,
        pub deskhand: TurnOutcome,
    }
}

/// The longest wait or hold that a vendor's tool can ask for.
pub const MAX_PAUSE_MS: u64 = 300_000;
