"""A real SMTP server (aiosmtpd) that keeps what it is sent."""

import asyncio
import email
import email.policy
import socket
import threading

from aiosmtpd.smtp import SMTP, AuthResult

from tests.support.http import wait_for


class FakeMail:
    """Set `refuse` to True or to an SMTP status line to turn mail away, and `hang` to leave senders waiting.

    With `login=(user, password)` it takes mail only after that login. With `tls`, a server's SSLContext, it
    insists on STARTTLS, or with `implicit_tls` speaks TLS from the first byte.
    """

    wait_for = staticmethod(wait_for)

    def __init__(self, *, login=None, tls=None, implicit_tls=False):
        self.inbox = []
        self.refuse = False
        self.hang = False
        self.connections = 0
        self._login = login
        self._implicit_tls, self._starttls = (tls, None) if implicit_tls else (None, tls)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sessions = []
        self.port = self._listener.getsockname()[1]
        self.url = f"smtp://127.0.0.1:{self.port}"

    def __enter__(self):
        self._stop, started = asyncio.Event(), threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(started),), daemon=True)
        self._thread.start()
        started.wait()
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join()

    async def handle_MAIL(self, server, session, envelope, address, options):
        while self.hang:
            await asyncio.sleep(0.01)
        if self._login and not session.authenticated:
            return "530 Authentication required"
        if self.refuse:
            return "550 Mailbox unavailable" if self.refuse is True else self.refuse
        envelope.mail_from = address
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.inbox.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    async def _serve(self, started):
        self._loop = asyncio.get_running_loop()
        server = await self._loop.create_server(self._session, sock=self._listener, ssl=self._implicit_tls)
        started.set()
        await self._stop.wait()
        server.close()
        for session in self._sessions:
            if session.transport:
                session.transport.abort()

    def _session(self):
        self.connections += 1
        login = {"authenticator": self._authenticate, "auth_require_tls": bool(self._starttls)}
        tls = {"tls_context": self._starttls, "require_starttls": bool(self._starttls)}
        self._sessions.append(SMTP(self, hostname="localhost", **tls, **(login if self._login else {})))
        return self._sessions[-1]

    def _authenticate(self, server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login.decode(), given.password.decode()) == self._login, handled=False)
