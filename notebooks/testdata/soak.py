"""Runs as many cells as it is told in one kernel, with interrupts and reconnects, and prints figures for each fifth.

Every answer is checked, and so is memory. Time is only printed.
"""

import statistics
import sys
import time
import unittest

import psutil
from driver import Driver

CELLS = int(sys.argv.pop())
STAGE = CELLS // 5

SETUP = """
import ("errors"; "runtime"; "slices"; "sync"; "time")
total := 0
func usage() string {
    var m runtime.MemStats
    runtime.GC()
    runtime.GC()
    runtime.ReadMemStats(&m)
    return fmt.Sprint(m.HeapAlloc, runtime.NumGoroutine())
}
0"""


def cells(n):
    """Returns a day's kinds of cell, each with its value. They declare the same names again, as edited cells do."""
    return [
        (f"total++\nx := {n}\nx * 2", 2 * n),
        (f"func f(v int) int {{ return v + {n} }}\nf(1)", n + 1),
        (f"type T struct{{ N int }}\nfunc (t T) String() string {{ return fmt.Sprint(t.N + 1) }}\nv := T{{{n}}}\nv", n + 1),
        (f"type Node struct{{ next *Node; n int }}\nlist := &Node{{&Node{{nil, {n}}}, 0}}\nlist.next.n", n),
        (f"type Big []byte\nbig := make(Big, 1<<20)\nbig[0] = 1\nfunc size() int {{ return len(big) + {n} }}\nsize()", 2**20 + n),
        (f"func top[E int | string](s []E) E {{ return slices.Max(s) }}\ntop([]int{{{n}, -1}})", n),
        (f"var wg sync.WaitGroup\nc := make(chan int, 1)\nwg.Go(func() {{ c <- {n} }})\nwg.Wait()\n<-c", n),
        (f"func guard(e *error) {{ *e = errors.New(fmt.Sprint(recover())) }}\nfunc g() (e error) {{ defer guard(&e); panic({n}) }}\ng().Error()", n),
        (f'q := db.Read("data/calls.csv").Where("Dur > $1", -{n})\nfmt.Println("x")\nq.Count(ctx)', 20),
        (f"%%sql s\nSELECT max(Dur) * 0 + {n} AS n FROM q", None),
    ]


class Soak(Driver):
    def test_soak(self):
        self.value(SETUP)
        process, stages, times = psutil.Process(self.kernel.provisioner.process.pid), [], []
        used = sum(process.cpu_times()[:2])
        for n in range(CELLS):
            code, want = cells(n)[n % 10]
            start = time.perf_counter()
            got = self.value(code)
            times.append(time.perf_counter() - start)
            self.assertTrue(got == str(want) or want is None and str(n) in got, (code, got))
            if n % 50 == 9:
                self.disturb(n)
            if (n + 1) % STAGE == 0:
                heap, goroutines = map(int, self.value("usage()").split())
                before, used = used, sum(process.cpu_times()[:2])
                stages.append((heap, goroutines, process.num_fds()))
                print(
                    f"{n + 1} cells: heap {heap / 1e6:.1f} MB, resident {process.memory_info().rss / 1e6:.0f} MB,",
                    f"{goroutines} goroutines, {process.num_fds()} files,",
                    f"median {1e3 * statistics.median(times):.1f} ms, processor {1e3 * (used - before) / STAGE:.1f} ms",
                )
                times = []
        self.assertEqual(self.value("total"), str(CELLS // 10))
        heap, goroutines, files = (last - first for first, last in zip(stages[0], stages[-1]))
        self.assertLess(heap / (CELLS - STAGE), 2500, "bytes kept for each cell, which are its text and positions")
        self.assertLess(goroutines, 20)
        self.assertLess(files, 20)

    def disturb(self, n):
        self.assertEqual(self.reply(self.client.execute("undefined", stop_on_error=False))["status"], "error")
        self.reply(self.client.complete('q.Where("D'))
        blocked = ("for {}", "time.Sleep(time.Hour)", "select {}")[n // 50 % 3]
        request = self.client.execute(f"go func() {{ for {{ time.Sleep(time.Hour) }} }}()\ndisplay.Show(0)\n{blocked}", stop_on_error=False)
        self.published(request, until="display_data")
        if n % 100 == 9:
            self.kernel.interrupt_kernel()
        else:
            self.control("interrupt_request")
        self.assertEqual(self.reply(request)["ename"], "Interrupt")
        if n % 100 == 9:
            self.client.stop_channels()
            self.connect()


if __name__ == "__main__":
    unittest.main()
