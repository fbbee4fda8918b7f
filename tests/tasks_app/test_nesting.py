def chain(tool, length):
    ids = [None]
    for level in range(length):
        ids.append(tool("create_task", title=f"level {level}", parent_task_id=ids[-1])["task_id"])
    return ids[1:]


def test_subtasks_nest_twenty_deep_and_no_deeper(tool):
    assert "20 levels" in tool.error("create_task", title="too deep", parent_task_id=chain(tool, 20)[-1])


def test_moving_a_tree_under_another_counts_both(tool):
    upper, lower = chain(tool, 11), chain(tool, 10)
    assert "20 levels" in tool.error("update_task", task_id=lower[0], parent_task_id=upper[-1])
    assert tool("update_task", task_id=lower[0], parent_task_id=upper[-2])["parent_task_id"] == upper[-2]
