"""Repeat rules: RFC 5545, with lunar dates (RSCALE=CHINESE) and official working days (X-WORKDAYS=CN)."""

from tasks_app.recurrence.expansion import END_OF_TIME, end_of, expand, first_occurrence
from tasks_app.recurrence.rules import Frequency, Rule, calendar_rule, parse_rule
from tasks_app.recurrence.words import describe_rule
