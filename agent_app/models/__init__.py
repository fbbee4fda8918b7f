from agent_app.models.usage import *  # noqa: F403
