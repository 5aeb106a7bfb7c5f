//! A DevTools command. The protocol's generated types would take minutes to compile, for the few dozen that are used.

use serde::Serialize;
use serde_json::{Map, Value};

pub(crate) struct Command {
    pub method: &'static str,
    pub params: Map<String, Value>,
}

impl Command {
    pub fn new(method: &'static str) -> Self {
        Self { method, params: Map::new() }
    }

    /// Sets a parameter. `None` removes it, since Chromium refuses a null.
    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        match serde_json::json!(value) {
            Value::Null => self.params.remove(name),
            value => self.params.insert(name.into(), value),
        };
        self
    }
}

/// DevTools' handle of an object in a page.
#[derive(Clone, Serialize)]
pub(crate) struct ObjectId(String);

impl ObjectId {
    /// That of a `RemoteObject`.
    pub fn of(object: &Value) -> Self {
        Self(crate::events::text(&object["objectId"]).into())
    }

    /// Calls the JavaScript `function` with the object as `this`.
    pub fn call(&self, function: &str) -> Command {
        Command::new("Runtime.callFunctionOn").with("objectId", self).with("functionDeclaration", function)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn none_removes_a_parameter_and_an_empty_list_stays() {
        let command = Command::new("A.b").with("flag", true).with("list", [0; 0]).with("flag", None::<bool>);
        assert_eq!(Value::from(command.params), serde_json::json!({"list": []}));
    }
}
