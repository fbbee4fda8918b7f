"""Makes a form that is sent twice, as by a double click, act once."""

import hashlib
import threading
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH

from amaya_site.console.middleware import Handler

_PAGES_REMEMBERED = 500
_HAS_ACTED = (HTTPStatus.CREATED, HTTPStatus.FOUND)
_WHERE_NEXT = ("_save", "_continue", "_addanother")  # These buttons all do the same thing.


@dataclass
class _LastPost:
    lock: threading.Lock = field(default_factory=threading.Lock)
    digest: str = ""
    response: HttpResponse | None = None


_finding = threading.Lock()


@lru_cache(maxsize=_PAGES_REMEMBERED)
def _last_post(login_id: int, token: str) -> _LastPost:
    """Django masks the CSRF token anew for each page, so it names the page. One process serves the admin."""
    return _LastPost()


def act_once(get_response: Handler) -> Handler:
    """It comes before the messages' middleware: a browser drops the first answer, so the second must say it all."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_admins = request.method == "POST" and "/admin/" in request.path and request.user.is_staff
        token = request.POST.get("csrfmiddlewaretoken", "") if is_admins else ""
        if len(token) != CSRF_TOKEN_LENGTH or request.FILES:
            return get_response(request)
        values = sorted(pair for pair in request.POST.lists() if pair[0] not in _WHERE_NEXT)
        digest = hashlib.sha256(ascii((request.get_full_path(), values)).encode()).hexdigest()
        with _finding:
            last = _last_post(request.user.pk, token)
        with last.lock:
            if last.response and last.digest == digest:
                return deepcopy(last.response)
            response = get_response(request)
            last.digest, last.response = digest, deepcopy(response) if response.status_code in _HAS_ACTED else None
            return response

    return middleware
