import re
import runpy

import pytest

from amaya_site.environment import SettingError


@pytest.fixture
def read(monkeypatch):
    def read_settings(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path("amaya_site/settings/services.py")

    return read_settings


@pytest.mark.parametrize(("url", "api"), [("", "responses"), ("https://api.deepseek.com", "chat")])
def test_the_protocol_follows_the_address(read, url, api):
    values = read(OPENAI_BASE_URL=url, BACKUP_BASE_URL=url)
    assert values["OPENAI_API"] == values["BACKUP_API"] == api


def test_the_address_of_a_whole_call_is_cut_to_its_base(read):
    assert read(OPENAI_BASE_URL="http://localhost/v1/chat/completions/")["OPENAI_BASE_URL"] == "http://localhost/v1"


def test_a_key_pasted_with_curly_quotes_is_named_but_not_shown(read):
    with pytest.raises(SettingError, match="OPENAI_API_KEY") as failure:
        read(OPENAI_API_KEY="“hush”")
    assert "hush" not in str(failure.value)


def test_the_example_file_lists_exactly_the_settings_that_are_read(settings):
    source = "".join(file.read_text() for file in (settings.PACKAGE_DIR / "settings").glob("*.py"))
    read = set(re.findall(r'(?:env\.\w+|\b_\w+)\(\s*"([A-Z_]+)"', source)) - {"AMAYA_ENV_FILE"}
    listed = set(re.findall(r"^# ([A-Z_]+)=", (settings.BASE_DIR / ".env.example").read_text(), re.MULTILINE))
    assert listed == read
