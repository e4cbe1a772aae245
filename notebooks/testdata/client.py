"""Drives the kernel with Jupyter's own client, for what nbconvert cannot ask of it."""

import contextlib
import os
import tempfile
import time
import unittest

import psutil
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
        self.assertEqual(self.reply(self.client.comm_info())["comms"], {})

    def test_positions_count_code_points(self):
        self.value('größe := db.From([]engine.Row{{"𝒳y": 1}}); 0')
        code = '_ = "😀😀"; größe.Where("𝒳 > 1")'
        cursor = code.index(" > 1")
        for _ in range(WAIT):  # a first look at a schema is not waited for
            found = self.reply(self.client.complete(code, cursor))
            if found["matches"]:
                break
        self.assertEqual((found["matches"], found["cursor_start"], found["cursor_end"]), (["𝒳y"], cursor - 1, cursor))
        self.assertEqual(found["metadata"]["_jupyter_types_experimental"][0]["signature"], "integer")
        self.assertIn("func (f *Frame) Where(cond string", self.reply(self.client.inspect(code, code.index("here")))["data"]["text/plain"])
        self.assertFalse(self.reply(self.client.inspect("unknown", 2))["found"])

    def test_malformed_requests_are_refused(self):
        for kind, content in (
            ("complete_request", {"code": 1}),
            ("history_request", {"hist_access_type": "all"}),
            ("execute_request", {"code": "x" * 2_000_000}),
            ("unknown_request", {}),
        ):
            self.assertEqual(self.reply(self.send(kind, **content))["status"], "error")
        for cursor, end in ((-5, 0), (99, 2)):
            self.assertEqual(self.reply(self.client.complete("fm", cursor))["cursor_end"], end)
        self.assertEqual(self.value("1"), "1")

    def test_history(self):
        for code in ("1 + 1", "x := 2", "1 + 1"):
            self.client.execute(code)
        self.client.execute("3", store_history=False)

        def history(**asked):
            return self.reply(self.client.history(**asked))["history"]

        self.assertEqual(history(hist_access_type="tail", n=2, output=True), [[1, 2, ["x := 2", None]], [1, 3, ["1 + 1", "2"]]])
        self.assertEqual(history(hist_access_type="range", start=1, stop=3), [[1, 1, "1 + 1"], [1, 2, "x := 2"]])
        self.assertEqual(history(hist_access_type="range", session=-1), [])
        self.assertEqual(history(hist_access_type="search", pattern="1 +*", unique=True), [[1, 3, "1 + 1"]])

    def test_user_expressions(self):
        asked = {"a": "x * 2", "b": "y", "c": "x = 5", "d": "[]int{}[x]"}
        got = self.reply(self.client.execute("x := 4", user_expressions=asked))["user_expressions"]
        self.assertEqual(got.pop("a"), {"status": "ok", "data": {"text/plain": "8"}, "metadata": {}})
        self.assertEqual({name: e["ename"] for name, e in got.items()}, {"b": "CompileError", "c": "CompileError", "d": "Panic"})
        self.assertEqual(self.value("x"), "4")

    def answer(self, code, *lines):
        request = self.client.execute(code, allow_stdin=True)
        for line in lines:
            self.assertEqual(self.client.get_stdin_msg(timeout=WAIT)["parent_header"]["msg_id"], request)
            self.client.input(line)
        return request

    def test_stdin(self):
        self.value('import ("bufio"; "io"; "os"); 0')
        for code, lines, want in (
            ("var a, b int; fmt.Scan(&a, &b); a + b", ["1", "2 3"], "3"),
            ("s := bufio.NewScanner(os.Stdin); n := 0; for s.Scan() { n += len(s.Text()) }; n", ["ab", "é", "\x04"], "4"),
            ("var r io.Reader = os.Stdin; p := make([]byte, 9); n, _ := r.Read(p); string(p[:n])", ["hi"], "hi\n"),
        ):
            self.assertEqual(self.outputs(self.answer(code, *lines))[0][1]["data"]["text/plain"], want)

        reading = "bufio.NewScanner(os.Stdin).Scan(); n = -1"
        self.assertIn("cannot give any", self.reply(self.client.execute(reading, allow_stdin=False))["evalue"])
        request = self.answer(reading)
        self.client.get_stdin_msg(timeout=WAIT)
        self.kernel.interrupt_kernel()
        self.assertEqual(self.reply(request)["ename"], "Interrupt")
        self.assertEqual(self.value("n"), "3")

    def test_restart_forgets_everything(self):
        self.value("x := 1; x")
        self.kernel.restart_kernel()
        self.client.wait_for_ready(WAIT)
        reply = self.reply(self.client.execute("x"))
        self.assertEqual((reply["execution_count"], reply["evalue"]), (1, "cell 1, line 1: undefined: x"))

    def test_interrupt_ends_a_command_and_its_children(self):
        request = self.client.execute("!trap '' INT; sleep 600 & echo $!; wait\nx := 1")
        child = psutil.Process(int(self.published(request, until="stream")[-1][1]["text"]))
        self.control("interrupt_request")
        self.assertEqual(self.reply(request)["ename"], "Interrupt")
        with contextlib.suppress(psutil.NoSuchProcess):
            for _ in range(100 * WAIT):
                if child.status() == psutil.STATUS_ZOMBIE:
                    return
                time.sleep(0.01)
            self.fail("the child still runs")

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
    over_ipc = ("output_comes_in_order", "stdin", "restart_forgets_everything", "interrupt_by_signal_and_by_message")
    unittest.main(defaultTest=["OverTCP"] + [f"OverIPC.test_{name}" for name in over_ipc])
