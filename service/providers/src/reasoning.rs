//! The words that a model says beside its calls.

use serde_json::Value;

/// The text and thinking in any vendor's blocks, or `None` if there is none.
pub fn reasoning(blocks: &[Value]) -> Option<String> {
    let texts: Vec<_> = blocks.iter().flat_map(texts_in).map(str::trim).filter(|text| !text.is_empty()).collect();
    Some(texts.join("\n\n")).filter(|text| !text.is_empty())
}

fn texts_in(block: &Value) -> Vec<&str> {
    match block["type"].as_str() {
        Some("message" | "reasoning" | "thought" | "model_output") => {
            let parts = ["summary", "content"].into_iter().filter_map(|field| block[field].as_array()).flatten();
            parts.filter_map(|part| part["text"].as_str()).collect()
        }
        Some("thinking") => Vec::from_iter(block["thinking"].as_str()),
        // Gemini's parts have no type.
        Some("text") | None => Vec::from_iter(block["text"].as_str()),
        Some(_) => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn each_vendor_s_words_are_found_and_its_calls_are_not() {
        for blocks in [
            json!([{"type": "thinking", "thinking": "a", "signature": "x"}, {"type": "text", "text": "b"},
                {"type": "tool_use", "input": {"text": "x"}}]),
            json!([{"type": "reasoning", "summary": [{"type": "summary_text", "text": "a"}], "encrypted_content": "x"},
                {"type": "message", "content": [{"type": "output_text", "text": "b"}]}, {"type": "computer_call"}]),
            json!([{"text": "a", "thought": true}, {"text": "b "}, {"functionCall": {"args": {"text": "x"}}}]),
        ] {
            assert_eq!(super::reasoning(blocks.as_array().unwrap()).unwrap(), "a\n\nb");
        }
    }
}
