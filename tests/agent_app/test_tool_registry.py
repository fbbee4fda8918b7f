from agent_app.toolkit.registry import all_tools


def test_every_tool_describes_itself_its_arguments_and_its_result():
    for tool in all_tools().values():
        assert tool.description, tool.name
        assert tool.input_schema["type"] == "object", tool.name
        assert tool.output_schema, tool.name
