"""What the Done and Snooze buttons on a push notification call."""

from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from agent_app.actions import reminders
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.selectors import active_users
from amaya_site.errors import AmayaError
from schedule_app.reminders.answers import deliveries_answer
from schedule_app.reminders.links import read_action_token
from schedule_app.reminders.selectors import bundle_deliveries


@csrf_exempt  # The signed token is the authority, and no cookie is involved.
@never_cache
@require_POST
def act(request: HttpRequest, token: str) -> HttpResponse:
    # ntfy's web app calls from its own origin.
    return HttpResponse(status=_answer(token), headers={"Access-Control-Allow-Origin": "*"})


def _answer(token: str) -> int:
    try:
        user_id, bundle_id, choice = read_action_token(token)
    except signing.BadSignature as error:
        return 410 if isinstance(error, signing.SignatureExpired) else 404
    if (user := active_users().filter(pk=user_id).first()) is None:
        return 404
    with user_scope(user, actor="push"):
        action, deliveries = Action(timezone.now()), bundle_deliveries(bundle_id)
        if not deliveries:
            return 404
        item = deliveries[0].item
        try:
            if choice == "done" and item.task_id:
                answered = deliveries_answer(deliveries, lambda one: reminders.finish(action, one))
            else:
                answered = reminders.answer_message(action, deliveries, "ack" if choice == "done" else choice)
        except AmayaError:
            return 409
        # After a snooze or a move this tap did nothing, and the phone must not show that it worked.
        return 200 if answered or deliveries[0].round == item.round else 409
