"""Twice the gateway's capacity, with a tenth of the files bad. Exits 1 on any wrong answer."""

import argparse
import asyncio
import hashlib
import random
import sys
import time
from collections import Counter

import uvloop

from bonemark import Classifier
from loadtests import photographs
from loadtests.client import Connection, saturate, upload
from loadtests.servers import GATEWAY, Server, running

_MOST_CONNECTIONS = 600


async def _soak(server: Server, seconds: float) -> Counter[str]:
    good, rng = photographs.crops(), random.Random(0)
    labels = {
        r["sha256"]: r.get("label") for r in Classifier().classify_many(good + photographs.BAD)
    }
    requests = {p: (upload(p), hashlib.sha256(p).hexdigest()) for p in good + photographs.BAD}
    rate = 2 * (await saturate(server.port, good, 32, 5)).rate
    print(f"Offering {rate:.0f} requests a second for {seconds:.0f} s", flush=True)
    idle = [await Connection.to(server.port) for _ in range(_MOST_CONNECTIONS)]
    tally: Counter[str] = Counter()

    async def send(connection: Connection, picture: bytes) -> None:
        request, sha256 = requests[picture]
        if connection.reader.at_eof():  # the server closes what has been idle
            connection = await Connection.to(server.port)
        status, answer = await asyncio.wait_for(connection.ask(request), 60)
        right = (answer.get("sha256"), answer.get("label")) == (sha256, labels[sha256])
        tally[str(status) if status == 503 or (status < 500 and right) else "wrong"] += 1
        idle.insert(0, connection)

    # Requests leave on a clock, not when the last is answered, as those of many users do.
    async with asyncio.TaskGroup() as tasks:
        start, sent, reported = time.perf_counter(), 0, 0.0
        while (elapsed := time.perf_counter() - start) < seconds:
            while sent < rate * elapsed:
                sent += 1
                picture = rng.choice(photographs.BAD if rng.random() < 0.1 else good)
                if idle:
                    tasks.create_task(send(idle.pop(), picture))
                else:
                    tally["not sent"] += 1
            if elapsed > reported + seconds / 10:
                reported = elapsed
                print(
                    f"{elapsed:.0f} s: {sum(server.megabytes()):.0f} MB, {dict(tally)}", flush=True
                )
            await asyncio.sleep(0.01)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    with running(GATEWAY) as server:
        tally = uvloop.run(_soak(server, parser.parse_args().seconds))
        print(f"In all: {dict(tally)}; {sum(server.megabytes()):.0f} MB")
    sys.exit(bool(tally["wrong"]))


if __name__ == "__main__":
    main()
