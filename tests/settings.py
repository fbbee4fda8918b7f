"""The real settings, with every outside service switched off or pointed at loopback."""

import atexit
import os
import shutil
import tempfile

from tests.support.isolation import ISOLATED_ENVIRONMENT

_scratch = tempfile.mkdtemp(prefix="amaya-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ.update(ISOLATED_ENVIRONMENT, AMAYA_DATA_DIR=_scratch)

from amaya_site.settings import *  # noqa: E402, F403

# No test cuts the power, and waiting for the disk only slows the run.
_options = DATABASES["default"]["OPTIONS"]  # noqa: F405
_options["init_command"] = _options["init_command"].replace("synchronous=FULL", "synchronous=OFF")
