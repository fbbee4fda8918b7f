from amaya_site import old_names

old_names.install()
