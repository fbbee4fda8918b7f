"""Creates the data folder, private to its owner, and the secret key inside it."""

import secrets
from pathlib import Path

from amaya_site.environment import SettingError
from amaya_site.files import file_lock, write_atomically


def prepare(folder: Path) -> str:
    """Returns the installation's secret key, which is made on first use."""
    key_file = folder / "secret_key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_mode & 0o077:
            folder.chmod(0o700)
        with file_lock(folder / "run" / "secret_key.lock"):
            if not key_file.exists():
                write_atomically(key_file, secrets.token_urlsafe(50).encode())
        return key_file.read_text().strip()
    except OSError as error:
        raise SettingError("AMAYA_DATA_DIR", f"({folder}) cannot be used: {error.strerror}.") from None
