"""Native arrays return their memory to the system on every platform."""

import numpy as np

from fminimax.control import machine
from fminimax.native import arrays, pages


def test_memory_that_is_given_back_leaves_the_process_and_the_rest_stays():
    array = arrays.zeros(8_000_000)
    array[:] = 7
    before = machine.memory_used()
    arrays.give_back(array, 1001, 7_000_003)
    assert before - machine.memory_used() > 50_000_000
    assert (array[:1001] == 7).all() and (array[7_000_003:] == 7).all()


def test_the_memory_of_an_array_lasts_as_long_as_a_view_of_it_and_no_longer():
    view = arrays.zeros(8_000_000)[1:].view(np.uint64)
    view[:] = 7
    before = machine.memory_used()
    del view
    assert before - machine.memory_used() > 50_000_000


def test_an_array_takes_no_whole_huge_page_for_its_last_few_bytes():
    before = machine.memory_used()
    many = [arrays.zeros(pages.HUGE_PAGE + 100, np.uint8) for _ in range(50)]
    for array in many:
        array[:] = 7
    assert machine.memory_used() - before < 1.5 * sum(array.nbytes for array in many)
