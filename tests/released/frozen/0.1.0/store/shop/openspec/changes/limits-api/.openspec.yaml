schema: spec-driven
created: 2026-12-27
