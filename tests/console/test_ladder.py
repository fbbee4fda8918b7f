from agent_app.console.preferences import SettingsForm
from schedule_app.channels.sender import all_senders


def test_the_ladder_is_chosen_and_shown_in_plain_words(console):
    assert "ladder_low" in SettingsForm({"ladder_low": "0 fax"}).errors
    assert "these channels" in console.submit("settings/", ladder_low="0 fax")
    console.submit("settings/", ladder="gentle", ladder_low="0 chat, 7 chat x2")
    page = console.read("settings/")
    assert "Medium: Chat at once → Chat 30 min later" in page
    assert "Low: Chat at once → Chat every 7 min, 2 times" in page


def test_an_apprise_address_is_the_owners_to_enter_and_is_not_shown_again(console):
    address = "json://127.0.0.1:9/hidden-key"
    assert "does not know" in console.submit("settings/", address_apprise="nonsense")
    console.submit("settings/", address_apprise=address)
    console.submit("settings/", city="Oslo")
    assert all_senders()["apprise"].address == address
    assert "hidden-key" not in console.read("settings/")
    assert "address_apprise" not in SettingsForm(by_owner=False).fields
