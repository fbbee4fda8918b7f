"""What Chat Completions and the Responses API share: the SDK, its errors, speech and vectors."""

import base64
import json
from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json

from agent_app.llm.base import FunctionCall, Json, LLMResponse, Media, Message
from agent_app.llm.failures import Cause, ServiceError, error_from
from agent_app.llm.lazy_types import import_openai
from agent_app.llm.remote import RemoteClient, Service, reading_answer, token_count
from agent_app.llm.transport import connection_error, http_client
from amaya_site.text import storable

openai = import_openai()

MAX_AUDIO_BYTES = 25_000_000
# The service goes by the file's name, and does not know Telegram's ".oga".
_AUDIO_SUFFIXES = {
    **dict.fromkeys(["ogg", "oga", "opus"], "ogg"),
    **dict.fromkeys(["mpeg", "mp3", "mpga"], "mp3"),
    **dict.fromkeys(["wav", "wave"], "wav"),
    **{suffix: suffix for suffix in ["mp4", "m4a", "flac", "webm"]},
}


class OpenAIClient(RemoteClient):
    """Posts plain JSON through the SDK: its types know nothing of other vendors' fields, and check no answer."""

    path: str

    def __init__(self, service: Service) -> None:
        super().__init__(service)
        # The gateway decides about retries: someone is waiting, and the backup may be quicker.
        self._sdk = openai.OpenAI(
            api_key=service.api_key, base_url=service.base_url, max_retries=0, http_client=http_client()
        )

    def send(self, payload: Json, timeout_seconds: float) -> Json:
        return self._post(self.path, body=payload, options={"timeout": timeout_seconds})

    def transcribe(self, audio: Media) -> LLMResponse:
        if len(audio.data) > MAX_AUDIO_BYTES:
            raise ServiceError(Cause.REFUSED, "the recording is over 25 MB")
        model = self.service.transcribe_model
        answer = self._post(
            "/audio/transcriptions",
            body={"model": model},
            files=[("file", (f"speech.{_audio_suffix(audio)}", audio.data, audio.mime_type))],
            options={"timeout": self.service.timeout_seconds, "headers": {"Content-Type": "multipart/form-data"}},
        )
        with reading_answer():
            transcript, usage = Message("assistant", storable(answer["text"]).strip()), answer.get("usage")
        return LLMResponse(transcript, model, token_count(usage, "input_tokens"), token_count(usage, "output_tokens"))

    def embed(self, texts: Sequence[str], *, timeout_seconds: float | None = None) -> list[list[float]]:
        answer = self._post(
            "/embeddings",
            body={"model": self.service.fast_model, "input": list(map(storable, texts)), "encoding_format": "float"},
            options={"timeout": timeout_seconds or self.service.timeout_seconds},
        )
        with reading_answer():
            rows = sorted(answer["data"], key=lambda row: row.get("index") or 0)
            return [list(map(float, row["embedding"])) for _, row in zip(texts, rows, strict=True)]

    def _post(self, path: str, **arguments: Any) -> Json:
        try:
            if "files" not in arguments:  # The SDK would first walk through every value in Python.
                arguments["content"] = to_json(arguments.pop("body"))
            text = self._sdk.post(path, cast_to=str, **arguments)
        except openai.APIStatusError as error:
            wait = error.response.headers.get("Retry-After", "")
            raise error_from(error.status_code, error.body, host=self.service.host, retry_after=wait) from error
        except openai.APIConnectionError as error:
            raise connection_error(error.__cause__ or error) from error
        except (openai.OpenAIError, ValueError) as error:
            raise ServiceError(Cause.REFUSED, f"it could not be sent: {error}") from error
        with reading_answer():
            answer = json.loads(text)
            if answer.get("error"):
                raise error_from(200, answer, host=self.service.host)
        return answer


def data_url(media: Media) -> str:
    return f"data:{media.mime_type};base64,{base64.b64encode(media.data).decode()}"


def function_call(call_id: Any, function: Json) -> FunctionCall:
    """Local servers leave out ids, and some send the arguments already parsed."""
    arguments = function.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return FunctionCall(str(call_id or ""), function.get("name") or "", text)


def _audio_suffix(audio: Media) -> str:
    subtype = audio.mime_type.partition(";")[0].rpartition("/")[2].removeprefix("x-")
    return _AUDIO_SUFFIXES.get(subtype) or _AUDIO_SUFFIXES.get(audio.name.rpartition(".")[2].lower(), "ogg")
