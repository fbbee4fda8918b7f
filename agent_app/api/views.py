"""The HTTP API. Every answer is JSON, whatever went wrong."""

import logging
from http import HTTPStatus

from django.core.exceptions import DisallowedHost
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from agent_app.actions.tokens import claimed_user, token_use
from agent_app.api.answers import Answer, refusal
from agent_app.api.calls import Caller, call, storage_refusal
from agent_app.api.limits import MAX_BODY_BYTES, MAX_KEY_CHARS
from agent_app.api.openapi import document
from amaya_site.accounts.scope import user_scope

logger = logging.getLogger(__name__)

_UNKNOWN_HOST = "Amaya does not answer to this host name. Set PUBLIC_URL to the address that you call."
_UNAUTHORIZED = refusal(HTTPStatus.UNAUTHORIZED, "Send a valid token as `Authorization: Bearer TOKEN`.")


@csrf_exempt  # The token is the authority, and no cookie is involved.
@never_cache
def tool(request: HttpRequest, name: str) -> HttpResponse:
    if request.method != "POST":
        return _wrong_method("POST")
    try:
        return _response(_authenticated(request, name))
    except DatabaseError as error:
        return _response(storage_refusal(error))
    except Exception:
        logger.exception("An API call raised")
        return _response(refusal(HTTPStatus.INTERNAL_SERVER_ERROR, "The call failed inside Amaya. Its log says why."))


@csrf_exempt
def openapi(request: HttpRequest) -> HttpResponse:
    """Needs no token: it holds nothing of any user's."""
    return JsonResponse(document()) if request.method in ("GET", "HEAD") else _wrong_method("GET, HEAD")


@csrf_exempt
def not_found(request: HttpRequest) -> HttpResponse:
    return _response(refusal(HTTPStatus.NOT_FOUND, "Call POST /api/v1/tools/NAME. /api/v1/openapi.json lists them."))


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The site's handler for what middleware refuses, before any view can answer in JSON."""
    if not request.path.startswith("/api/"):
        return defaults.bad_request(request, exception)
    error = _UNKNOWN_HOST if isinstance(exception, DisallowedHost) else "The request is malformed."
    return _response(refusal(HTTPStatus.BAD_REQUEST, error))


def _authenticated(request: HttpRequest, name: str) -> Answer:
    """An unknown user, a suspended one, and a wrong or revoked token all get the same answer."""
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or (user := claimed_user(secret.strip())) is None:
        return _UNAUTHORIZED
    with user_scope(user, actor="api"):
        if (token := token_use(secret.strip(), now=timezone.now())) is None:
            return _UNAUTHORIZED
        return _answer(request, name, Caller(token.pk, token.name, token.is_read_only))


def _answer(request: HttpRequest, name: str, caller: Caller) -> Answer:
    if len(body := request.read(MAX_BODY_BYTES + 1)) > MAX_BODY_BYTES:
        return refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The body may be at most {MAX_BODY_BYTES:,} bytes.")
    if len(key := request.headers.get("Idempotency-Key", "")) > MAX_KEY_CHARS:
        return refusal(HTTPStatus.BAD_REQUEST, f"Idempotency-Key may be at most {MAX_KEY_CHARS} characters.")
    try:
        arguments = body.decode("utf-8-sig")
    except UnicodeDecodeError:
        return refusal(HTTPStatus.BAD_REQUEST, "The body must be JSON in UTF-8.")
    return call(caller, name, arguments, key=key, now=timezone.now())


def _wrong_method(allowed: str) -> HttpResponse:
    response = _response(refusal(HTTPStatus.METHOD_NOT_ALLOWED, f"This address takes only {allowed}."))
    response["Allow"] = allowed
    return response


def _response(answer: Answer) -> HttpResponse:
    response = HttpResponse(answer.body, status=answer.status, content_type="application/json")
    if answer.status == HTTPStatus.UNAUTHORIZED:
        response["WWW-Authenticate"] = "Bearer"
    if answer.retry_after_seconds:
        response["Retry-After"] = answer.retry_after_seconds
    if answer.is_replayed:
        response["Idempotent-Replayed"] = "true"
    return response
