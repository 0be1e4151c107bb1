import threading

import pytest

from tasks.support.threads import limit_threads, share_out, thread_count


def test_shared_out_work_overlaps_and_comes_back_in_order():
    both = threading.Barrier(2, timeout=60)

    def square(number):
        if number < 2:
            both.wait()
        return number * number, thread_count()

    with limit_threads(2):
        assert share_out(square, range(50)) == [(number * number, 1) for number in range(50)]


def test_an_error_in_a_helping_thread_reaches_the_caller():
    both, caller = threading.Barrier(2, timeout=60), threading.current_thread()

    def fail_in_helper(_):
        both.wait()
        if threading.current_thread() is not caller:
            raise KeyError

    with limit_threads(2), pytest.raises(KeyError):
        share_out(fail_in_helper, range(2))
