import logging

from amaya_site import logs


def file_logger(path):
    handler = logs.SharedRotatingHandler(path)
    handler.setFormatter(logs.RedactingFormatter("%(levelname)s %(message)s"))
    logger = logging.Logger("test")
    logger.addHandler(handler)
    return logger


def test_secrets_are_blanked_even_in_tracebacks(tmp_path, settings):
    settings.SECRETS = ["hunter2-key"]
    try:
        raise ValueError("hunter2-key smtp://ann:pa55@host /bot123456:" + "A" * 35)
    except ValueError:
        file_logger(tmp_path / "a.log").exception("image data:image/png;base64,QUJDREVG")
    written = (tmp_path / "a.log").read_text().replace('raise ValueError("hunter2-key', "")
    assert not [secret for secret in ("hunter2", "pa55", "AAAA", "QUJD") if secret in written]
    assert "ValueError: [redacted]" in written


def test_trace_and_fatal_have_their_names(tmp_path):
    logger = file_logger(tmp_path / "a.log")
    logger.log(logs.TRACE, "fine")
    logger.critical("grave")
    assert (tmp_path / "a.log").read_text() == "TRACE fine\nFATAL grave\n"


def test_two_writers_rotate_one_file_and_keep_the_newest_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MAX_FILE_BYTES", 100)
    writers = [file_logger(tmp_path / "a.log") for _ in range(2)]
    for number in range(200):
        writers[number % 2].info("%03d", number)
    files = list(tmp_path.glob("a*.log"))
    kept = sorted(int(line[-3:]) for file in files for line in file.read_text().splitlines())
    assert len(files) == logs.FILES_KEPT
    assert kept == list(range(kept[0], 200))
