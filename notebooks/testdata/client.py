"""Drives the kernel with Jupyter's own client, for what nbconvert cannot ask of it."""

import os
import tempfile
import unittest

from driver import WAIT, Driver
from jupyter_client.manager import KernelManager


class OverTCP(Driver):
    def test_output_comes_in_order(self):
        request = self.client.execute('fmt.Print("a"); display.Show(1); fmt.Print("b"); 2')
        self.assertEqual(
            [kind for kind, _ in self.published(request)],
            ["status", "execute_input", "stream", "display_data", "stream", "execute_result", "status"],
        )
        self.assertEqual(self.reply(request)["execution_count"], 1)
        self.assertTrue(self.client.hb_channel.is_beating())

    def test_other_requests_are_answered(self):
        info = self.reply(self.client.kernel_info())
        self.assertEqual((info["protocol_version"], info["language_info"]["name"]), ("5.3", "go"))
        self.assertEqual(self.control("kernel_info_request"), info)
        self.assertEqual(self.reply(self.client.complete("fm", 2))["cursor_end"], 2)
        self.assertFalse(self.reply(self.client.inspect("fmt", 1))["found"])
        self.assertEqual(self.reply(self.client.is_complete("x"))["status"], "unknown")
        self.assertEqual(self.reply(self.client.history())["history"], [])
        self.assertEqual(self.reply(self.client.comm_info())["comms"], {})

    def test_silent_cell_runs_unseen_and_uncounted(self):
        request = self.client.execute('x := 4; fmt.Print("a"); x', silent=True)
        self.assertEqual(self.reply(request)["execution_count"], 0)
        self.assertEqual([kind for kind, _ in self.published(request)], ["status", "status"])
        self.assertEqual(self.value("x"), "4")

    def test_error_stops_the_queue_if_asked(self):
        self.value('import "os"; import "time"; x := 0; x')
        for stop, status, x in ((True, "aborted", "0"), (False, "ok", "1")):
            with tempfile.TemporaryDirectory() as folder:
                wait = f"for {{ if _, err := os.Stat(`{folder}/go`); err == nil {{ break }}; time.Sleep(1e6) }}"
                failing = self.client.execute(wait + '; panic("no")', stop_on_error=stop)
                behind = self.client.execute("x++")
                self.control("kernel_info_request")
                os.mkdir(folder + "/go")
                self.assertEqual(self.reply(failing)["status"], "error")
                self.assertEqual(self.reply(behind)["status"], status)
            self.assertEqual(self.value("x"), x)

    def test_interrupt_by_signal_and_by_message(self):
        self.value("x := 7; rows := db.From(make([]struct{ N int }, 5000)); x")
        query = 'rows.As("a").Join(rows.As("b"), "a.N <= b.N").Join(rows.As("c"), "b.N <= c.N").Agg("sum(a.N + c.N) AS s")'
        for code, interrupt in (
            ("for {}", self.kernel.interrupt_kernel),
            (query, lambda: self.control("interrupt_request")),
        ):
            request = self.client.execute('fmt.Print("started")\n' + code)
            self.published(request, until="stream")
            interrupt()
            self.assertEqual(self.reply(request)["ename"], "Interrupt")
            self.assertEqual(self.value("x"), "7")
        self.assertEqual(self.value("rows.Count(ctx)"), "5000")

    def test_endless_output_is_capped(self):
        request = self.client.execute('import "strings"\nfor range 6000 { fmt.Print(strings.Repeat("é", 500)) }')
        streams = [content for kind, content in self.published(request) if kind == "stream"]
        printed = "".join(s["text"] for s in streams if s["name"] == "stdout")
        self.assertEqual(set(printed), {"é"})
        self.assertLessEqual(len(printed.encode()), 4 << 20)
        self.assertIn("more than 4 MiB", streams[-1]["text"])

    def test_shutdown_ends_a_busy_kernel(self):
        self.published(self.client.execute('fmt.Print("started"); select {}'), until="stream")
        self.assertEqual(self.control("shutdown_request", restart=True), {"status": "ok", "restart": True})
        self.assertEqual(self.kernel.provisioner.process.wait(WAIT), 0)


class OverIPC(OverTCP):
    def manager(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return KernelManager(kernel_name="wherefore", transport="ipc", ip=folder.name + "/kernel")


if __name__ == "__main__":
    unittest.main(defaultTest=["OverTCP", "OverIPC.test_output_comes_in_order"])
