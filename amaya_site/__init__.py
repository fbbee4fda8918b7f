"""Settings, accounts and routing, the event log, jobs, processes and the admin's frame."""

from amaya_site import old_names

old_names.install()
