"""Drives kernels through Jupyter's own client for kernel.go, and prints what it measured as JSON."""

import json
import os
import resource
import statistics
import sys
import time

from jupyter_client.manager import start_new_kernel

KERNELS = ["python3", "wherefore"]
CELLS = 200


def timed_cell(client, n):
    """Runs a sum that no earlier cell had, until the kernel is idle again, and checks its value."""
    shown = []
    start = time.perf_counter()
    reply = client.execute_interactive(f"{n} + 1", timeout=60, output_hook=shown.append)
    seconds = time.perf_counter() - start
    values = [m["content"]["data"]["text/plain"].strip() for m in shown if m["msg_type"] == "execute_result"]
    if reply["content"]["status"] != "ok" or values != [str(n + 1)]:
        sys.exit(f"{n} + 1 gave {values}: {reply['content']}")
    return seconds


def race(runs):
    """Gives each kernel's median seconds. The kernels take turns, after one round that does not count."""
    times = {name: {"Start": [], "Cell": []} for name in KERNELS}
    for _ in range(int(runs) + 1):
        for name in KERNELS:
            start = time.perf_counter()
            manager, client = start_new_kernel(kernel_name=name)
            try:
                timed_cell(client, 0)
                times[name]["Start"].append(time.perf_counter() - start)
                times[name]["Cell"].append(statistics.median(timed_cell(client, n + 1) for n in range(CELLS)))
            finally:
                client.stop_channels()
                manager.shutdown_kernel()
    return {name: {work: statistics.median(each[1:]) for work, each in times[name].items()} for name in KERNELS}


def peak(path):
    """Runs a notebook, of which no cell may fail unless it is tagged to, and gives the kernel's most resident bytes."""
    import nbformat
    from nbconvert.preprocessors import ExecutePreprocessor

    runner = ExecutePreprocessor(kernel_name="wherefore", timeout=300)
    runner.preprocess(nbformat.read(path, as_version=4), {"metadata": {"path": os.path.dirname(path)}})
    most = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    if most == 0:
        sys.exit("the kernel's memory was not recorded")
    return most if sys.platform == "darwin" else most * 1024


print(json.dumps({"race": race, "peak": peak}[sys.argv[1]](sys.argv[2])))
