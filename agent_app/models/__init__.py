"""The conversation's rows: the inbox, turns and messages, receipts, trips, API tokens, and what the model cost."""

from agent_app.models.api import *  # noqa: F403
from agent_app.models.conversation import *  # noqa: F403
from agent_app.models.receipts import *  # noqa: F403
from agent_app.models.trips import *  # noqa: F403
from agent_app.models.usage import *  # noqa: F403
