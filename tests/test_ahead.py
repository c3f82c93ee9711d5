"""Work done ahead comes out in order, stays bounded, and stops with its user."""

import threading
from itertools import count

import pytest

from vidid.ahead import ahead


def test_items_come_in_order_through_two_threads():
    with ahead(iter(range(100)), 3) as first, ahead((2 * each for each in first), 5) as second:
        assert list(second) == list(range(0, 200, 2))


def test_work_begins_unasked_goes_only_so_far_and_ends_with_the_block():
    made, full, threads = [], threading.Event(), set(threading.enumerate())

    def endless():
        for number in count():
            made.append(number)
            if len(made) == 4:
                full.set()
            yield number

    with ahead(endless(), 4):
        assert full.wait(60)
    assert made == [0, 1, 2, 3]
    assert set(threading.enumerate()) <= threads


def test_a_fault_is_raised_after_the_items_before_it():
    with ahead((1 / each for each in (1, 2, 0, 4)), 8) as items:
        assert [next(items), next(items)] == [1, 0.5]
        with pytest.raises(ZeroDivisionError):
            next(items)
