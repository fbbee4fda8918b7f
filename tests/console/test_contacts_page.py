from amaya_site import health
from schedule_app.models import Contact


def test_a_contact_is_invited_and_removed_in_the_admin(console, telegram):
    assert "connected to Telegram" in console.post("contacts/", name="Sister")
    assert not Contact.objects.exists()
    health.report("bot", detail="amaya_bot")
    console.post("contacts/", name="<b>Sister</b>")
    page = console.get("contacts/").text
    assert "&lt;b&gt;Sister" in page
    assert "t.me/amaya_bot?start=contact-" in page
    removal = f"contacts/{Contact.objects.get().pk}/remove/"
    assert "will no longer be told" in console.post(removal)
    assert Contact.objects.get().state == "invited"
    assert "Deleted." in console.post(removal, confirmed="yes")
    assert Contact.objects.get().state == "removed"
