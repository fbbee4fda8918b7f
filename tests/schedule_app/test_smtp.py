"""Mail through a real SMTP server that wants TLS and a login."""

import runpy
import ssl

import pytest
import trustme

from amaya_site import environment
from schedule_app.channels.base import ChannelError
from schedule_app.channels.email import send_email_to
from tests.support.mail import FakeMail

AUTHORITY = trustme.CA()


@pytest.fixture(params=["smtp+tls", "smtp+ssl"])
def server(request, settings, data_dir, monkeypatch):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    AUTHORITY.issue_cert("127.0.0.1").configure_cert(context)
    login = ("ann@example.com", "p/ss#word")
    with FakeMail(login=login, tls=context, implicit_tls=request.param == "smtp+ssl") as server:
        monkeypatch.setenv("EMAIL_URL", f"{request.param}://ann%40example.com:p%2Fss%23word@127.0.0.1:{server.port}")
        for name, value in runpy.run_path("amaya_site/settings/services.py").items():
            if "EMAIL" in name:
                setattr(settings, name, value)
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        yield server


@pytest.fixture
def _trusted(monkeypatch):
    with AUTHORITY.cert_pem.tempfile() as file:
        monkeypatch.setenv("SSL_CERT_FILE", file)
        yield


def send():
    send_email_to("bo@example.com", subject="吃药", body="八点的药", message_key="a", thread_key="a")


@pytest.mark.usefixtures("_trusted")
def test_mail_arrives_and_a_wrong_password_is_reported(server, settings):
    send()
    assert [(mail["From"], mail["Subject"]) for mail in server.inbox] == [("ann@example.com", "吃药")]
    settings.EMAIL_HOST_PASSWORD = "wrong"
    with pytest.raises(ChannelError, match="535"):
        send()


def test_an_unknown_certificate_is_refused(server):
    with pytest.raises(ChannelError, match="CERTIFICATE_VERIFY_FAILED"):
        send()


@pytest.mark.parametrize(("port", "setting"), [(465, "EMAIL_USE_SSL"), (587, "EMAIL_USE_TLS")])
def test_smtps_means_what_its_port_speaks(monkeypatch, port, setting):
    monkeypatch.setenv("EMAIL_URL", f"smtps://127.0.0.1:{port}")
    assert [name for name, value in environment.email_server("EMAIL_URL").items() if value is True] == [setting]
