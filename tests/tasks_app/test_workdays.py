from datetime import date

import pytest

from amaya_site.errors import InvalidInput
from tasks_app.workdays import is_workday, missing_table_note

EASTER_MONDAY, GOOD_FRIDAY, THANKSGIVING = date(2027, 3, 29), date(2027, 3, 26), date(2027, 10, 11)


@pytest.mark.parametrize(
    ("country", "day", "is_worked"),
    [
        ("GB", EASTER_MONDAY, False),
        ("GB-ENG", EASTER_MONDAY, False),
        ("GB-SCT", EASTER_MONDAY, True),
        ("HK", GOOD_FRIDAY, False),
        ("CA", THANKSGIVING, False),
        ("CA-ON", THANKSGIVING, False),
    ],
)
def test_regions_and_office_holidays_count(country, day, is_worked):
    assert is_workday(day, country) is is_worked


def test_an_unknown_region_is_refused():
    with pytest.raises(InvalidInput, match="GB-XYZ"):
        is_workday(EASTER_MONDAY, "GB-XYZ")


def test_a_year_without_an_official_table_is_named():
    assert "CN in 2060" in missing_table_note("CN", range(2060, 2062))
    assert missing_table_note("GB-ENG", range(2027, 2028)) == ""
