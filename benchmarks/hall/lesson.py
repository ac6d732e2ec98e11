"""One run of the hall, and its figures."""

import asyncio
import math
import time
from collections import Counter
from dataclasses import dataclass

from cfcore.memory import collect_seldom

from .students import TYPING, sleep_until

AT_THE_DOOR = 6  # students who sign in at once, when arrival is not what is measured
SLOWEST_ARRIVAL = 900  # seconds
GRACE = 60  # seconds after the end for the last checks to be answered
MEMORY_SAMPLES = 20


@dataclass(frozen=True)
class Plan:
    seconds: float
    arrive: float | None = None
    first_visit: bool = False
    kill: bool = False


async def teach(students, servers, plan):
    """Let the students in, have them work for the time planned, and say how that went."""
    end, working = asyncio.get_running_loop().create_future(), []
    try:
        async with asyncio.timeout(SLOWEST_ARRIVAL):
            figures = await _let_in(students, servers, plan, end, working)
        collect_seldom()  # a pause in this process would count as the server's
        began, cpu, own_cpu = time.monotonic(), _cpu(servers), time.process_time()
        start = began + TYPING * students[0].every
        end.set_result(start + plan.seconds)
        working = working or [asyncio.create_task(student.work(began, end)) for student in students]
        memory, _ = await asyncio.gather(_watch(servers, start, plan), _sabotage(servers, start, plan))
        done, _ = await asyncio.wait(working, timeout=GRACE)
        for task in done:
            task.result()
        cpu, own_cpu = _cpu(servers) - cpu, time.process_time() - own_cpu
        figures["sessions_open"] = sum(student.browser.connected for student in students)
    finally:
        for task in working:
            task.cancel()
        for student in students:
            student.leave()

    checks = [check for student in students for check in student.checks]
    timed = [check for check in checks if start <= check.due < end.result()]
    served = sum(check.seconds is not None and check.due + check.seconds >= began for check in checks)
    if early := [check.seconds for check in checks if check.due < start]:
        figures["arrival"]["check_p95_ms"] = percentile_ms(early, 0.95)
    waits = [check.seconds for check in timed]
    return {
        "checks": sum(wait is not None for wait in waits),
        **{f"p{round(100 * share)}_ms": percentile_ms(waits, share) for share in (0.5, 0.95, 0.99)},
        "draft_p95_ms": percentile_ms([check.draft_seconds for check in timed], 0.95),
        "unanswered": sum(check.seconds is None and check.due < end.result() for check in checks),
        "refusals": dict(Counter(check.refusal for check in checks if check.refusal)),
        "retries": sum(student.browser.retries for student in students),
        "cpu_ms_per_check": round(1000 * cpu / served, 2) if served else None,
        "students_cpu_ms_per_check": round(1000 * own_cpu / served, 2) if served else None,
        "memory_mb": memory,
        **figures,
    }


async def _let_in(students, servers, plan, end, working):
    """A room that arrives on a timetable starts work as it comes. Otherwise it waits for everyone."""
    door = asyncio.Semaphore(AT_THE_DOOR if plan.arrive is None else len(students))
    began, cpu = time.monotonic(), _cpu(servers)

    async def enter(place, student):
        due = began + (plan.arrive or 0) * place / len(students)
        await sleep_until(due)
        async with door:
            await student.arrive(plan.first_visit)
        if plan.arrive is not None:
            working.append(asyncio.create_task(student.work(time.monotonic(), end)))
        return time.monotonic() - due

    waits = await asyncio.gather(*(enter(place, student) for place, student in enumerate(students)))
    arrival = {
        "all_in_seconds": round(time.monotonic() - began, 1),
        "cpu_ms_per_student": round(1000 * (_cpu(servers) - cpu) / len(students), 1),
    }
    if plan.arrive is not None:
        arrival |= {"within_seconds": plan.arrive, "ready_p95_ms": percentile_ms(waits, 0.95)}
    return {"arrival": arrival}


async def _watch(servers, start, plan):
    """Resident memory, by the second at which it was read."""
    samples = {}
    for second in [*range(0, int(plan.seconds), max(10, int(plan.seconds / MEMORY_SAMPLES))), plan.seconds]:
        await sleep_until(start + second)
        samples[f"{second:g}"] = sum(server.memory + server.workers_memory for server in servers) >> 20
    return samples


async def _sabotage(servers, start, plan):
    """Kill a server half-way. A lone one is started again, as a supervisor would; a replica stays dead."""
    if plan.kill:
        await sleep_until(start + plan.seconds / 2)
        servers[0].kill()
        if len(servers) == 1:
            servers[0].start()


def _cpu(servers):
    return sum(server.cpu for server in servers)


def percentile_ms(waits, share):
    """A check that was never answered is the slowest of all. None if the percentile falls on one."""
    ordered = sorted(math.inf if wait is None else wait for wait in waits)
    wait = ordered[math.ceil(share * len(ordered)) - 1] if ordered else math.inf
    return None if wait == math.inf else round(1000 * wait, 1)
