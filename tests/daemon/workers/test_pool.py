import asyncio
import math

from support.simulation import FakeBuilds
from taquin.daemon.workers.pool import Pool


def test_a_fault_in_scheduling_leaves_the_timer_armed():
    async def dispatch_twice():
        pool, again = Pool(1, 2**30, FakeBuilds(1)), asyncio.Event()

        def fail_once():
            pool.engine.dispatch = lambda: again.set() or math.inf
            raise RuntimeError

        pool.engine.dispatch = fail_once
        asyncio.get_running_loop().call_soon(pool.dispatch)
        await asyncio.wait_for(again.wait(), 5)

    asyncio.run(dispatch_twice())
