"""When and how the user hears of things: rings, ladders, channels, contacts and the plan."""

import amaya_site  # Its import hook serves the names that have moved.
