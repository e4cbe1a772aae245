"""Checks displays, comms and progress, on the kernel of probe_test.go."""

import json
import pathlib
import tempfile
import unittest

import nbformat
from driver import Driver
from jupyter_client.manager import KernelManager
from nbclient import NotebookClient


class Sink(Driver):
    def manager(self):
        return KernelManager(kernel_name="probe")

    def act(self, script):
        return self.client.execute(f"`{script}`")

    def comms(self, **filter):
        return self.reply(self.client.comm_info(**filter))["comms"]

    def test_displays(self):
        named = {"metadata": {}, "transient": {"display_id": "shown"}}
        rich = {"application/vnd.probe+json": {"n": 1}, "image/png": "AAAA"}
        self.assertEqual(
            self.outputs(self.act("show:a print:b update:c rich")),
            [
                ("display_data", {"data": {"text/plain": "a"}, **named}),
                ("stream", {"name": "stdout", "text": "b\n"}),
                ("update_display_data", {"data": {"text/plain": "c"}, **named}),
                ("display_data", {"data": rich, "metadata": {}, "transient": {}}),
            ],
        )

    def test_comm_that_the_kernel_opens(self):
        (opening,) = [m for m in self.messages(self.act("open:c")) if m["msg_type"] == "comm_open"]
        self.assertEqual(opening["content"], {"comm_id": "c", "target_name": "page", "data": {"n": 1}})
        self.assertEqual(opening["metadata"], {"version": "2"})
        self.assertIn("open already", self.reply(self.act("open:c"))["evalue"])
        self.assertEqual(self.comms(), {"c": {"target_name": "page"}})
        self.assertEqual(self.comms(target_name="other"), {})

        def do(action):
            return self.send("comm_msg", comm_id="c", data={"do": action})

        self.assertEqual(self.outputs(do("panic:oh")), [("stream", {"name": "stderr", "text": "panic: oh\n"})])
        self.assertEqual(self.outputs(do("fail:no")), [("stream", {"name": "stderr", "text": "no\n"})])
        blocked = do("block")
        self.published(blocked, until="stream")
        self.kernel.interrupt_kernel()
        self.assertEqual(self.outputs(blocked), [("stream", {"name": "stderr", "text": "interrupted\n"})])
        self.assertEqual([kind for kind, _ in self.published(do("update:x"))], ["status", "update_display_data", "comm_msg", "status"])

        self.assertEqual(self.outputs(self.send("comm_close", comm_id="c", data={})), [])
        self.assertEqual(self.comms(), {})
        self.assertEqual(self.outputs(do("print:late")), [("comm_close", {"comm_id": "c", "data": {}})])

    def test_nothing_is_cleared_once_a_comm_is_open(self):
        with tempfile.TemporaryDirectory() as folder:
            gate = pathlib.Path(folder, "gate")
            request = self.act(f"print:a work:{gate} open:w show:b")
            self.published(request, until="display_data")
            gate.touch()
            kinds = [kind for kind, _ in self.published(request) if kind != "update_display_data"]
        self.assertEqual(kinds[kinds.index("clear_output") :], ["clear_output", "stream", "comm_open", "display_data", "status"])

    def test_comm_that_the_client_opens(self):
        refused = self.outputs(self.send("comm_open", comm_id="b", target_name="unknown", data={}))
        self.assertEqual(refused, [("comm_close", {"comm_id": "b", "data": {}})])
        self.assertEqual(self.comms(), {})


class Watcher(NotebookClient):
    """Runs a notebook as nbconvert does, and ends each piece of work once it has seen its progress."""

    seen = 0

    def process_message(self, message, cell, index):
        if message["msg_type"] == "display_data" and "Working" in json.dumps(message["content"]):
            self.seen += 1
            self.gate.touch()
        return super().process_message(message, cell, index)


class Progress(unittest.TestCase):
    def saved(self, work):
        scripts = ["WORK", "print:a show:b WORK update:c rich WORK print:d", "print:a WORK fail:no"]
        scripts.append("print:a WORK " + "rich " * 600)  # more than is kept for a replay
        cells = [nbformat.v4.new_code_cell(f"s := `{script.replace('WORK', work)}`\ns") for script in scripts]
        watcher = Watcher(nbformat.v4.new_notebook(cells=cells), kernel_name="probe", allow_errors=True, timeout=60)
        watcher.gate = pathlib.Path(work.removeprefix("work:"))
        return json.dumps([cell.outputs for cell in watcher.execute().cells]), watcher.seen

    def test_leaves_nothing_in_the_notebook(self):
        with tempfile.TemporaryDirectory() as folder:
            slow, seen = self.saved(f"work:{folder}/gate")
        self.assertGreaterEqual(seen, 5)
        self.assertEqual((slow, 0), self.saved(""))


if __name__ == "__main__":
    unittest.main()
