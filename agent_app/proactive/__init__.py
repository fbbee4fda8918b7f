"""The conversations that Amaya starts: when to speak, whether to, and what to say. See docs/proactive.md."""

JOB = "proactive"
