"""Estimates of the time left, from reports that come once a second."""

import pytest

from wordkin.cli.console import _Pace


def estimates(fractions):
    pace = _Pace()
    return [pace.seconds_left(second, fraction) for second, fraction in enumerate(fractions)]


def test_one_report_gives_no_estimate():
    assert estimates([0.25, 0.5, 0.75]) == [None, 2, 1]


def test_work_before_a_checkpoint_does_not_count_as_speed():
    assert estimates([0.8, 0.81, 0.82])[1:] == pytest.approx([19, 18])


def test_a_task_that_begins_again_is_timed_afresh():
    once = [step / 40 for step in range(1, 41)]
    assert estimates(once + once) == estimates(once) * 2


def test_a_slow_start_is_forgotten():
    slow, fast = [step / 1000 for step in range(10)], [step / 20 for step in range(1, 11)]
    assert estimates(slow + fast)[-1] == pytest.approx(10)
