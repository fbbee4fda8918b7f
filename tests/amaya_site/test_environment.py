import os

import pytest

from amaya_site import environment as env

CONTENT = '# 注释\nA_ONE=plain\nexport A_TWO = "two # words"  # note\n\nA_THREE=$ecret#1 # note\nA_FOUR=\nA_SET=file\n'


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {"A_SET": "environment"})
    monkeypatch.setattr(env.environ.Env, "ENVIRON", os.environ)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_dotenv_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / ".env").write_bytes(CONTENT.replace("\n", newline).encode(encoding))
    env.load_dotenv(tmp_path / ".env")
    values = [env.text(f"A_{name}", "default") for name in ("ONE", "TWO", "THREE", "FOUR", "SET")]
    assert values == ["plain", "two # words", "$ecret#1", "default", "environment"]


@pytest.mark.parametrize("quote", ["", "'", '"'])
@pytest.mark.parametrize("value", ["${A_SET}$A_SET", "C:\\new\\table\\", "\\\\server\\amaya"])
def test_dollars_and_backslashes_mean_only_themselves(tmp_path, quote, value):
    (tmp_path / ".env").write_text(f"A={quote}{value}{quote}\n")
    env.load_dotenv(tmp_path / ".env")
    assert env.text("A") == value


@pytest.mark.parametrize("line", ["KEY sk-secret", "sk-secret", 'KEY="sk-secret', "sk-secret=1", "KEY=sk-secret\0"])
def test_a_broken_line_is_named_but_not_shown(tmp_path, caplog, line):
    (tmp_path / ".env").write_text(f'A=1\n\n{line}\nB="2"\n')
    with pytest.raises(env.SettingError, match="line 3") as refusal:
        env.load_dotenv(tmp_path / ".env")
    assert "sk-secret" not in str(refusal.value) + caplog.text


@pytest.mark.parametrize(
    ("value", "read"),
    [
        ("soon", lambda: env.number("X", 1)),
        ("nan", lambda: env.number("X", 1)),
        ("-1", lambda: env.number("X", 1)),
        ("1.5", lambda: env.integer("X", 1)),
        ("maybe", lambda: env.flag("X")),
        ("@ann", lambda: env.ids("X")),
        ("example.com", lambda: env.url("X")),
        ("http://host:port", lambda: env.url("X")),
        ("localhost", lambda: env.address("X", "127.0.0.1:8000")),
        ("Mars/Olympus", lambda: env.zone("X")),
        ("~nobody-at-all/data", lambda: env.path("X", "data")),
        ("Asia", lambda: env.zone("X")),
    ],
)
def test_a_bad_value_names_its_setting(value, read):
    os.environ["X"] = value
    with pytest.raises(env.SettingError, match=r"^Bad setting: X "):
        read()


def test_an_unset_number_is_its_default():
    assert (env.integer("X", 3), env.number("X", 0.5)) == (3, 0.5)
