"""The real command, through the SDK's own client."""

import json
import os

import anyio
import pytest
from mcp import Client, StdioServerParameters


@pytest.mark.parametrize("mode", ["legacy", "auto"], ids=["initialize", "discover"])
def test_a_client_sets_a_reminder_once_and_hears_that_nothing_will_ring(amaya, mode):
    command, *words = map(str, amaya.program)
    server = StdioServerParameters(command=command, args=[*words, "mcp"], env=os.environ | amaya.env)

    async def talk():
        async with Client(server, mode=mode) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                content = json.loads(result.content[0].text)
                assert result.is_error != content["ok"]
                return content

            assert (client.protocol_version >= "2026-07-28") == (mode == "auto")
            hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            names = ("list_tasks", "add_schedule_item", "delete_task")
            marks = [(hints[name].read_only_hint, hints[name].destructive_hint) for name in names]
            assert marks == [(True, False), (False, False), (False, True)]

            first, resent = [await call("add_schedule_item", title="喝水", in_minutes=30) for _ in range(2)]
            assert "Nothing will ring" in first["warning"]
            assert resent["result"] == first["result"]
            assert "MCP " in (await call("undo"))["result"]["undone"]
            assert (await call("add_schedule_item", title="喝水", in_minutes=30))["result"] != first["result"]
            assert "Confirm" in (await call("update_settings", email="new@example.com"))["error"]

            task_id = (await call("create_task", title="Rent", due_at="2099-01-01"))["result"]["task_id"]
            for _ in range(2):
                await call("update_tasks", task_ids=[task_id], shift_days=1)
            assert (await call("get_task_detail", task_id=task_id))["result"]["due_at"] == "2099-01-02"

    anyio.run(talk)
