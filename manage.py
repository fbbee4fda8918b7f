#!/usr/bin/env python
from amaya_site.cli import main

if __name__ == "__main__":
    main()
