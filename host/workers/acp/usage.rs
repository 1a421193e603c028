//! An agent's tokens and cost, in okstra's terms.

use agent_client_protocol::v1::schema::{self, Cost, PromptResponse};

use crate::workers::Usage;

/// Agents report zero for a model whose price they do not know, so zero stays unknown.
pub fn in_dollars(cost: &Cost) -> Option<f64> {
    (cost.currency == "USD" && cost.amount > 0.0).then_some(cost.amount)
}

/// The protocol's own key is not yet stable, so some agents keep theirs under `_meta`.
pub fn tokens_of(answer: &PromptResponse) -> Option<schema::Usage> {
    answer.usage.clone().or_else(|| {
        let own = answer.meta.as_ref()?.get("usage")?;
        let (input, output) = (own.get("inputTokens")?.as_u64()?, own.get("outputTokens")?.as_u64()?);
        Some(schema::Usage::new(input.saturating_add(output), input, output))
    })
}

/// Some agents count cached and thought tokens within the input and the output, and some apart. The total tells which.
pub fn add_turn(usage: &mut Usage, turn: &schema::Usage) {
    let (mut input, mut output) = (turn.input_tokens, turn.output_tokens);
    let cached = turn.cached_read_tokens.unwrap_or(0).saturating_add(turn.cached_write_tokens.unwrap_or(0));
    let mut uncounted = turn.total_tokens.saturating_sub(input).saturating_sub(output);
    for (count, part) in [(&mut input, cached), (&mut output, turn.thought_tokens.unwrap_or(0))] {
        if part <= uncounted {
            *count += part;
            uncounted -= part;
        }
    }
    // No model reads nothing, so this is an agent that does not know.
    if input > 0 {
        usage.input_tokens = Some(usage.input_tokens.unwrap_or(0).saturating_add(input));
        usage.output_tokens = Some(usage.output_tokens.unwrap_or(0).saturating_add(output));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cached_and_thought_tokens_count_once() {
        let counted = |total, input, output| {
            let mut usage = Usage::default();
            add_turn(
                &mut usage,
                &schema::Usage::new(total, input, output).cached_read_tokens(80).thought_tokens(5),
            );
            usage.input_tokens.zip(usage.output_tokens)
        };
        assert_eq!(counted(115, 20, 10), Some((100, 15)), "both apart");
        assert_eq!(counted(115, 20, 15), Some((100, 15)), "only the cached apart");
        assert_eq!(counted(115, 100, 15), Some((100, 15)), "both within");
        assert_eq!(counted(0, 0, 0), None);
    }

    #[test]
    fn only_a_price_in_dollars_is_a_cost() {
        let costs = [(0.25, "USD"), (0.25, "EUR"), (0.0, "USD"), (-1.0, "USD")];
        let read = costs.map(|(amount, currency)| in_dollars(&Cost::new(amount, currency)));
        assert_eq!(read, [Some(0.25), None, None, None]);
    }
}
