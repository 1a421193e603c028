//! Reading the component's read models, in which an absent key and null mean the same.

use serde_json::Value;

use crate::base::error::{Error, Result};

pub fn parse(model: &str) -> Result<Value> {
    serde_json::from_str(model)
        .map_err(|cause| Error::new("component", format!("The component's answer is not JSON: {cause}.")))
}

pub trait Model {
    fn text(&self, key: &str) -> &str;
    fn maybe(&self, key: &str) -> Option<&str>;
    fn list(&self, key: &str) -> &[Value];
    fn texts(&self, key: &str) -> Vec<&str>;
    fn is(&self, key: &str) -> bool;
}

impl Model for Value {
    fn text(&self, key: &str) -> &str {
        self.maybe(key).unwrap_or_default()
    }

    fn maybe(&self, key: &str) -> Option<&str> {
        self[key].as_str()
    }

    fn list(&self, key: &str) -> &[Value] {
        self[key].as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, key: &str) -> Vec<&str> {
        self.list(key).iter().filter_map(Value::as_str).collect()
    }

    fn is(&self, key: &str) -> bool {
        self[key] == true
    }
}
