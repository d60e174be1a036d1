"""usage: pool.py START_METHOD"""

import multiprocessing
import sys
import time


def task(number):
    return sum(range(number))


def tiny():
    pass


def hang(has_started):
    for _ in range(30000):
        tiny()
    has_started.set()
    time.sleep(1000)


def nest(context):
    child = context.Process(target=task, args=(1,))
    child.start()
    child.join()
    sys.exit(3)


if __name__ == "__main__":
    context = multiprocessing.get_context(sys.argv[1])
    task(1)
    for _ in range(30000):
        tiny()
    pool = context.Pool(2)
    print(sum(pool.map(task, range(20))))
    pool.close()
    pool.join()

    has_started = context.Event()
    children = [context.Process(target=hang, args=(has_started,)), context.Process(target=nest, args=(context,))]
    for child in children:
        child.start()
    has_started.wait()
    children[0].terminate()
    for child in children:
        child.join()
        print(child.exitcode)
