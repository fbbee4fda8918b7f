"""The one door through which Amaya asks a model anything."""

from agent_app.llm.base import LLMRequest, LLMResponse, LLMUnavailableError


def model_is_configured() -> bool:
    return False


def ask(request: LLMRequest) -> LLMResponse:
    raise LLMUnavailableError("No model is set up.")


def warm_up() -> None:
    """Imports the SDKs in use, so that the first question does not wait for them."""
