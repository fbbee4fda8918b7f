"""Finds the time in a Chinese or English sentence, with no model. See docs/time-phrases.md and docs/internals.md."""

from tasks_app.phrases.reading import Reading, read_time
