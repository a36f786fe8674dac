"""Plans: tool calls written as JSON, checked whole and then run with no model."""
