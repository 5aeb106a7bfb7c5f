//! Mutation that keeps JSON well formed, so that it reaches what reads the fields.

use serde_json::{Value, json};

use crate::fuzzer::Fuzzer;

impl Fuzzer {
    /// One of `samples`, with a few values replaced, removed, misspelt or taken from another.
    pub fn json(&mut self, samples: &[Value]) -> Value {
        let mut whole = self.pick(samples).clone();
        for _ in 0..=self.below(3) {
            let mut other = self.pick(samples).clone();
            let (part, other) = (self.part_of(&mut whole), self.part_of(&mut other).take());
            match (self.below(4), part, other) {
                (0, part, _) => *part = self.odd_value(),
                (1, part, other) => *part = other,
                (2, Value::Object(fields), _) => fields.retain(|_, _| self.below(3) > 0),
                (_, Value::Object(fields), Value::Object(more)) => fields.extend(more),
                (_, Value::Array(items), _) => items.extend(items.clone()),
                (_, Value::String(text), _) if !text.is_empty() => *text = self.text(&[text]),
                (_, part, _) => *part = self.odd_value(),
            }
        }
        self.latest_input = whole.to_string();
        whole
    }

    fn part_of<'a>(&mut self, value: &'a mut Value) -> &'a mut Value {
        let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len())).unwrap_or(0);
        if count == 0 || self.below(6) == 0 {
            return value;
        }
        let at = self.below(count);
        self.part_of(match value {
            Value::Object(fields) => fields.values_mut().nth(at).unwrap(),
            items => &mut items[at],
        })
    }

    fn odd_value(&mut self) -> Value {
        let odd = json!([null, true, false, 0, 1, -1, 0.4, 2.0, 1e19, 1e300, -1e300, u32::MAX, u64::MAX, i64::MIN, "", " ",
            "é\u{0}", "a b", "ref_", "x".repeat(3000), [], [[]], [1e300, -1e300], [-1e300, -1e300, 1e300, 1e300], [5, 5, 5, 5],
            [null], ["a"], {}, {"x": {}, "y": []}, {"ref": 1}]);
        self.pick(odd.as_array().unwrap()).clone()
    }
}
