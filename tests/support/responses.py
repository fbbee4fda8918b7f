"""A scripted model behind OpenAI's Responses API. It remembers nothing, so it insists on a faithful replay."""

from tests.support.model import FakeModel, Refusal, check_call, check_tool_names


class FakeResponses(FakeModel):
    route = "/responses"

    def __init__(self, default="OK."):
        super().__init__(default)
        self._issued = {}
        self._reasoning_before = {}

    def check(self, body):
        if body.get("store") is not False:
            raise Refusal("This organisation does not allow stored responses.")
        for tool in body.get("tools", []):
            if "function" in tool or "strict" not in tool:
                raise Refusal("Tools are flat, and must set 'strict'.")
        check_tool_names([tool["name"] for tool in body.get("tools", [])])
        self._check_replay(body["input"])
        _check_calls(body["input"])

    def answer(self, body, text, calls):
        output = [self._item("reasoning", summary=[], encrypted_content=f"sealed-{self.port}-{len(self._issued)}")]
        if text:
            content = [{"type": "output_text", "text": text, "annotations": []}]
            output.append(self._item("message", role="assistant", phase="final_answer", content=content))
        output += [
            self._item("function_call", call_id=self.call_id(c), name=c.name, arguments=c.arguments) for c in calls
        ]
        for follower in output[1:2]:
            self._reasoning_before[follower["id"]] = output[0]
        usage = {"input_tokens": self.usage[0], "output_tokens": self.usage[1]}
        return {
            "id": "resp",
            "object": "response",
            "status": "completed",
            "error": None,
            "output": output,
            "usage": usage,
        }

    def _item(self, kind, **fields):
        item = {"id": f"{kind}_{len(self._issued)}", "type": kind, **fields}
        self._issued[item["id"]] = item
        return item

    def _check_replay(self, items):
        for previous, item in zip([None, *items], items, strict=False):
            if None in item.values():
                raise Refusal("Invalid type: expected a value, but got null.")
            if "id" in item and item.keys() != self._issued.get(item["id"], {}).keys():
                raise Refusal(f"Item {item['id']} was not found, or lacks a field.")
            if item.get("type") == "reasoning" and item != self._issued[item["id"]]:
                raise Refusal("The encrypted content could not be verified.")
            if self._reasoning_before.get(item.get("id"), previous) != previous:
                raise Refusal(f"Item {item['id']} was provided without its required item of type 'reasoning'.")


def _check_calls(items):
    made = set()
    for item in items:
        if item.get("type") == "function_call":
            check_call(item["call_id"], item["name"], item["arguments"], made)
    answered = [item["call_id"] for item in items if item.get("type") == "function_call_output"]
    if sorted(answered) != sorted(made):
        raise Refusal("Each function call needs exactly one output.")
