"""The day plan: open tasks fitted around fixed events, within the user's hours."""

from schedule_app.planning.busy import clashes, event_span, free_time, spans_ahead
from schedule_app.planning.spans import Span
from schedule_app.planning.work import Work, finish_times
