"""Every way in and out of a function, a known number of times."""

import asyncio
import sys
import threading


class Solver:
    def step(self):
        def inner():
            return 1
        return inner() + inner()


def count_to(last):
    yield from range(last)


def fail(depth):
    if depth:
        fail(depth - 1)
    raise ValueError


def catch():
    try:
        fail(2)
    except ValueError:
        pass


def interrupted():
    try:
        yield
    except KeyError:
        yield


async def nap():
    await asyncio.sleep(0)


def work():
    for _ in range(5):
        Solver().step()


threads = [threading.Thread(target=work), threading.Thread(target=work)]
for thread in threads:
    thread.start()
work()
for thread in threads:
    thread.join()
assert sum(count_to(4)) == 6
catch()
generator = interrupted()
next(generator)
generator.throw(KeyError)
next(generator, None)
asyncio.run(nap())
print(sys.getprofile(), sys.gettrace(), sys.path[1:])
