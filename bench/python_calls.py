"""usage: python_calls.py CALLS [cprofile]"""

import cProfile
import sys
import time


def leaf(number: int) -> int:
    return number + 1


def loop(calls: int) -> None:
    start = time.perf_counter_ns()
    for number in range(calls):
        leaf(number)
    print(f"{(time.perf_counter_ns() - start) / calls:.1f} ns per call")


if sys.argv[2:]:
    cProfile.Profile().runcall(loop, int(sys.argv[1]))
else:
    loop(int(sys.argv[1]))
