"""Times `reorder-tf run`, stage by stage, and checks its forecast. Other flags go to `run`.

To compare two releases, start this twice at once, with a `--checkout` and a core for each.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

_FORECAST = re.compile(r"Epoch (\d+)\b.* about ([\d:]+) left")


def seconds_of(clock: str) -> int:
    return sum(int(part) * 60**place for place, part in enumerate(reversed(clock.split(":"))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[1], help="the code to run")
    parser.add_argument("--cores", type=int, nargs="+", help="the numbers of the cores to run on")
    given, flags = parser.parse_known_args()
    if given.cores:
        os.sched_setaffinity(0, given.cores)
    began = time.perf_counter()
    run = subprocess.Popen(
        [sys.executable, "-P", "-m", "pipelines", "run", *flags],
        env={**os.environ, "PYTHONPATH": str(given.checkout.resolve())},
        stderr=subprocess.PIPE,
        text=True,
    )
    forecasts, trained = [], 0.0
    for line in run.stderr or ():
        now = time.perf_counter() - began
        print(f"{now:6.0f} s  {line}", end="", flush=True)
        if (found := _FORECAST.match(line)) and int(found[1]) > 1:
            forecasts.append((now, seconds_of(found[2])))
        trained = now if "train: done" in line else trained
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit("The run failed.")
    wall, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    print(f"{wall:.0f} s in all, {cpu:.0f} s of CPU, {usage.ru_maxrss / 1e6:.2f} GB")
    if forecasts:
        errors = [abs(left / (trained - at) - 1) for at, left in forecasts]
        print(f"The forecast was off by {median(errors):.0%} in the middle, and {max(errors):.0%} at worst")


if __name__ == "__main__":
    main()
