"""`python -m tests.model [SEEDS] [STEPS] [FIRST]` runs the long form: 200 seeds of 200 steps."""

import logging
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import structlog

from tests.model.story import story


def main(seeds=200, steps=200, first=0):
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    failed = 0
    for seed in range(first, first + seeds):
        with TemporaryDirectory() as folder, story(seed, Path(folder)) as told:
            try:
                told.run(steps)
            except AssertionError as broken:
                failed += 1
                print(f"seed {seed}, after", *told.log[-12:], broken, sep="\n  ", flush=True)
    print(f"{seeds - failed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
