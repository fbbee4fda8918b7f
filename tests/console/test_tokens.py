import re

from django.test import Client


def test_a_token_is_shown_once_and_can_be_revoked(console):
    [token] = re.findall(r"amaya_\w{70,}", console.post("tokens/", name="<i>phone</i>", is_read_only="on"))

    def status(tool):
        headers = {"Authorization": f"Bearer {token}"}
        return Client().post(f"/api/v1/tools/{tool}", {}, "application/json", headers=headers).status_code

    assert (status("list_tasks"), status("undo")) == (200, 403)
    page = console.read("tokens/")
    assert "<i>phone</i> · Read-only Last used 2031-03-03 10:00" in page
    assert token not in page
    assert "already a token" in console.post("tokens/", name="<i>phone</i>")
    assert "“<i>phone</i>” stops working" in console.post("tokens/revoke/", token="<i>phone</i>")
    assert status("list_tasks") == 200
    console.post("tokens/revoke/", token="<i>phone</i>", confirmed="yes")
    assert status("list_tasks") == 401
