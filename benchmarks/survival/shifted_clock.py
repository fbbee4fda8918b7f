"""Runs a management command on a wall clock that is off by the seconds stored in the file CLOCK_OFFSET_FILE."""

import mmap
import os
import struct
import time
from datetime import UTC, datetime
from pathlib import Path

from django.utils import timezone

if __name__ == "__main__":
    with Path(os.environ["CLOCK_OFFSET_FILE"]).open("r+b") as file:
        offset = mmap.mmap(file.fileno(), 8)
    true_time = time.time
    time.time = lambda: true_time() + struct.unpack("d", offset)[0]
    time.time_ns = lambda: int(time.time() * 1e9)
    timezone.now = lambda: datetime.fromtimestamp(time.time(), UTC)

    from amaya_site.cli import main

    main()
