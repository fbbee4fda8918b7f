"""Every write to tasks, lists and groups. Each runs in one transaction, and raises an AmayaError or changes all."""

from tasks_app.services.closing import task_cancel, task_complete, task_delete, task_reopen, tasks_delete
from tasks_app.services.editing import task_create, task_update
from tasks_app.services.fields import TaskFields
from tasks_app.services.lists import (
    group_delete,
    group_ensure,
    group_rename,
    list_delete,
    list_ensure,
    list_plan,
    list_rename,
    lists_create_built_in,
)
from tasks_app.services.pausing import task_pause, task_resume
from tasks_app.services.series import (
    dose_log,
    occurrence_complete,
    occurrence_move,
    occurrence_restore,
    occurrence_seen,
    occurrence_set_outcome,
    occurrence_skip,
    ring_override,
)
from tasks_app.services.undo import Change, change_undo, recording
from tasks_app.services.zones import tasks_follow_zone
