"""The way in from the admin. Each module registers its own pages, on the frame in `amaya_site.console`."""
