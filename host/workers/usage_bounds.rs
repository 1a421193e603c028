//! The usage that okstra believes, whichever worker reports it.

use super::event::Usage;

/// No attempt comes near these. They keep every sum finite, and exact in a reader of JSON.
pub const MOST_TOKENS: f64 = 1e12;
pub const MOST_DOLLARS: f64 = 1e6;
const LONGEST_MODEL: usize = 200;

/// What lies outside the bounds becomes unknown.
pub fn keep_within(usage: &Usage) -> Usage {
    let is_a_count = |count: &u64| *count as f64 <= MOST_TOKENS;
    Usage {
        input_tokens: usage.input_tokens.filter(is_a_count),
        output_tokens: usage.output_tokens.filter(is_a_count),
        cost_usd: usage.cost_usd.filter(|amount| (0.0..=MOST_DOLLARS).contains(amount)),
        model: usage.model.clone().filter(|name| is_a_models_name(name)),
    }
}

pub fn is_a_models_name(name: &str) -> bool {
    (1..=LONGEST_MODEL).contains(&name.chars().count()) && !name.contains(char::is_control)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_out_of_bounds_leaves_only_itself_unknown() {
        let (input_tokens, output_tokens) = (Some(u64::MAX), Some(7));
        let wild =
            Usage { input_tokens, output_tokens, cost_usd: Some(1e308), model: Some("a\nTotal".into()) };
        assert_eq!(keep_within(&wild), Usage { output_tokens, ..Usage::default() });
    }
}
