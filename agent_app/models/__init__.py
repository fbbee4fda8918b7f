from agent_app.models.conversation import *  # noqa: F403
from agent_app.models.receipts import *  # noqa: F403
from agent_app.models.usage import *  # noqa: F403
