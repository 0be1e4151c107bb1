"""A script that ends a raylet's helpers once its standard input, held by the driver, closes.

When a driver is killed, Ray's two agents otherwise linger for a minute, trying to report it.
"""

import sys
from contextlib import suppress

import psutil

if __name__ == "__main__":
    helpers = []
    with suppress(psutil.Error):
        helpers = psutil.Process(int(sys.argv[1])).children()
    sys.stdin.read()
    for helper in helpers:
        # psutil checks that the process id has not passed to another process since.
        with suppress(psutil.Error):
            helper.kill()
