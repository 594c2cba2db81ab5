"""Times as people type them."""

import random
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from rackweave.domain.common import times

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 12, 31, 10, 15, tzinfo=BERLIN)  # A Thursday.


def in_berlin(moment):
    return f"{moment.astimezone(BERLIN):%F %R}"


def refusal(text, now=NOW, zone=BERLIN):
    with pytest.raises(ValueError, match=re.escape(repr(text)) + "|characters") as caught:
        times.parse(text, now, zone)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        *("tue 9am", "Tuesday 09:00", "TUES. 9 A.M.", "9am on tuesday", "this tue at 9.00am"),
        *(
            "next tuesday 9am",
            "5 Jan 9:00",
            "Jan 5 2027 9am",
            "5th of January, 9am",
            "5-Jan-2027 9am",
        ),
        *(
            "Tuesday, January 5, 2027 at 9:00\u202fAM",
            "Tue 5 Jan \u2013 09:00",
            " \u201ctue 9am\u201d\n",
        ),
        *(
            "2027-01-05 09:00",
            "2027\u201101\u201105\u00a009:00",
            "2027/1/5 9am",
            "2027-01-05T09:00",
        ),
        *("2027-01-05T08:00:00Z", "2027-01-05t03:00:00.000-05:00", "2027-01-05 09:00:00+01:00"),
        *(
            "2027-01-05 09:00:00 CET",
            "Tue Jan  5 09:00:00 CET 2027",
            "Tue, 05 Jan 2027 03:00:00 -0500",
        ),
        *("tue 08:00 UTC", "tue 3am america/new_york", "tue 3am (EST)", "tue 13:30 UTC+5:30"),
        *("tue 5pm JST", "tue 3am GMT-5", "in 4d22h45m", "Jan 5, 2027, 9:00 a.m."),
    ],
)
def test_the_ways_to_write_tuesday_at_nine(text):
    assert in_berlin(times.parse(text, NOW, BERLIN)) == "2027-01-05 09:00"


@pytest.mark.parametrize(
    ("text", "ahead", "back"),
    [
        ("9am", "2027-01-01 09:00", "2026-12-31 09:00"),
        ("noon", "2026-12-31 12:00", "2026-12-30 12:00"),
        ("midnight", "2027-01-01 00:00", "2026-12-31 00:00"),
        ("12am", "2027-01-01 00:00", "2026-12-31 00:00"),
        ("09:30 UTC", "2026-12-31 10:30", "2026-12-30 10:30"),
        ("mon", "2027-01-04 00:00", "2026-12-28 00:00"),
        ("1 Mar", "2027-03-01 00:00", "2026-03-01 00:00"),
        ("25/3 9pm", "2027-03-25 21:00", "2026-03-25 21:00"),
        ("30d", "2027-01-30 10:15", "2026-12-01 10:15"),
        ("tomorrow 14:30", "2027-01-01 14:30", "2027-01-01 14:30"),
        ("today 24:00", "2027-01-01 00:00", "2027-01-01 00:00"),
        ("in an hour", "2026-12-31 11:15", "2026-12-31 11:15"),
        ("2 hours ago", "2026-12-31 08:15", "2026-12-31 08:15"),
        ("last friday", "2026-12-25 00:00", "2026-12-25 00:00"),
        ("2026-03-01", "2026-03-01 00:00", "2026-03-01 00:00"),
    ],
)
def test_what_is_left_out_is_the_next_one_or_for_a_report_the_last(text, ahead, back):
    assert in_berlin(times.parse(text, NOW, BERLIN)) == ahead
    assert in_berlin(times.parse(text, NOW, BERLIN, past=True)) == back


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("3/4 9am", ["3 Apr", "4 Mar"]),
        ("03.04.2027", ["3 Apr 2027", "4 Mar 2027"]),
        ("9", ["9am", "9pm"]),
        ("Jan 5 at 9", ["9am", "9pm"]),
        ("tue 2:30", ["02:30", "14:30"]),
        ("next saturday 9am", ["Sat 2 Jan 2027", "Sat 9 Jan 2027"]),
        ("thu 3pm", ["Thu 31 Dec 2026", "Thu 7 Jan 2027"]),
        ("30 Dec 9am", ["Wed 30 Dec 2026", "Thu 30 Dec 2027"]),
        ("fri midnight", ["Fri 1 Jan 2027 00:00", "Fri 1 Jan 2027 24:00"]),
        ("Mon 5 Jan 9am", ["Tue 5 Jan 2027", "Mon 4 Jan 2027"]),
        ("28 Mar 02:30", ["Sun 28 Mar 2027 01:30 CET", "Sun 28 Mar 2027 03:30 CEST"]),
        ("2027-10-31T02:30", ["Sun 31 Oct 2027 02:30 +0200", "Sun 31 Oct 2027 02:30 +0100"]),
        ("9am IST", ["Europe/Dublin", "Asia/Jerusalem", "Asia/Kolkata"]),
        ("9am CST", ["America/Chicago", "America/Havana", "Asia/Shanghai"]),
        ("1 Jul 9am EST", ["Thu 1 Jul 2027 09:00 EDT"]),
    ],
)
def test_an_ambiguous_time_is_refused_with_the_way_to_say_each_reading(text, readings):
    assert re.findall("`(.*?)`", refusal(text)) == readings


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *((text, "not one date and time") for text in ("", "soon", "0", "25:00", "13pm", "9.30")),
        *((text, "not one date and time") for text in ("9-12am", "2027-01-05 09:00-12:00")),
        *((text, "not one date and time") for text in ("09:00 - 12:00", "5/1/27", "tue 14")),
        *((text, "the end separately") for text in ("Tuesday, 9 to 12", "9am until noon")),
        ("12", "write `noon` or `midnight`"),
        ("30 Feb", "no such date"),
        ("9am Mars/Olympus", "no day, month or time zone"),
        ("9999-12-31 23:00 -1200", "the year must be"),
        ("999999999w", "the year must be"),
        ("9" * 101, "at most 100 characters"),
    ],
)
def test_what_is_no_time_is_refused(text, reason):
    assert reason in refusal(text)


def test_the_abbreviation_of_ones_own_zone_is_not_ambiguous():
    assert times.parse("tue 9am CST", NOW, ZoneInfo("America/Chicago")).hour == 15


@pytest.mark.parametrize(
    ("start", "end", "hours"),
    [
        ("tue 9am", "12:00", 3),
        ("tue 9am", "tue noon", 3),
        ("tue 10pm", "6am", 8),
        ("tue 6pm", "08:00", 14),
        ("tue 9am", "11:00", 2),
        ("tue 9am", "midnight", 15),
        ("tue 9am", "90m", 1.5),
        ("tue 9am", "fri 9am", 72),
        ("tue 9am America/New_York", "noon", 3),
        ("27 Mar 10pm", "6am", 7),  # The clocks go forward that night.
    ],
)
def test_an_end_counts_from_the_start(start, end, hours):
    starts_at, ends_at = times.parse_period(start, end, NOW, BERLIN)
    assert ends_at - starts_at == timedelta(hours=hours)


@pytest.mark.parametrize(
    ("end", "reason"),
    [("friday", "start of that day or its end"), ("tomorrow 9am", "is not after the start")],
)
def test_an_end_must_be_clear_and_after_the_start(end, reason):
    with pytest.raises(ValueError, match=reason):
        times.parse_period("tue 9am", end, NOW, BERLIN)


def test_an_end_that_could_be_the_same_evening_is_refused():
    with pytest.raises(ValueError, match="`8:00pm` or `8:00am`"):
        times.parse_period("tue 6pm", "8:00", NOW, BERLIN)


ZONES = [
    ZoneInfo(name)
    for name in (
        *("UTC", "Europe/Berlin", "Europe/Dublin", "America/Chicago", "America/Santiago"),
        *("Asia/Kolkata", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Kiritimati"),
    )
]
FORMATS = ("%F %R", "%a %d %b %Y %I:%M%p", "%A, %B %d, %Y at %I:%M %p", "%R %d-%b-%Y", "%FT%T")


@pytest.mark.parametrize("seed", range(3))
def test_any_moment_is_read_back_exactly_or_refused_with_a_way_to_say_it(seed):
    chance = random.Random(seed)
    # The clocks change on these days in one of the zones.
    changes = [(3, 14), (3, 28), (4, 3), (4, 4), (9, 5), (10, 3), (10, 31), (11, 7)]
    refused = 0
    for _ in range(1500):
        zone = chance.choice(ZONES)
        day = datetime(2027, *chance.choice(changes), tzinfo=UTC)
        moment = day + timedelta(minutes=chance.randrange(chance.choice([600, 1440, 600_000])))
        assert times.parse(times.show(moment, zone), NOW, zone) == moment

        text = moment.astimezone(zone).strftime(chance.choice(FORMATS))
        text = chance.choice([str.upper, str.lower, str])(text)
        text = text.replace(" ", chance.choice([" ", "  ", "\u00a0"]))
        try:
            assert times.parse(text, NOW, zone) == moment, text
        except ValueError as error:
            refused += 1
            offered = re.findall("`(.*?)`", str(error))
            assert moment in [times.parse(each, NOW, zone) for each in offered], text
    assert 0 < refused < 50


@pytest.mark.parametrize("seed", range(3))
def test_any_jumble_of_words_is_a_time_or_a_clear_refusal(seed):
    chance = random.Random(seed)
    words = (
        "tue next last 9 9am 24:00 02:30 noon midnight 29 feb 31/12 0/0 2027 0000-01-01 in 2h ago"
    )
    words += " 9999-12-31 today UTC CET +14 -0500 Asia/Tokyo ../x T - , . \x00 \u0663"
    for _ in range(1500):
        text = chance.choice(" -").join(chance.choices(words.split(), k=chance.randint(1, 4)))
        now = NOW + timedelta(hours=chance.randrange(9000))
        try:
            answer = times.parse(text, now, chance.choice(ZONES), past=chance.random() < 0.5)
        except ValueError as error:
            answer = str(error)
        assert answer.startswith(repr(text)) if isinstance(answer, str) else answer.tzinfo is UTC
