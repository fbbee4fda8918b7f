"""The conversation and every way in. docs/architecture.md draws its parts, whose imports run one way."""

import amaya_site  # Its import hook serves the names that have moved.
