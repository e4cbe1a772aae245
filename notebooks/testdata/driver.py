"""Drives a kernel with Jupyter's own client."""

import unittest

from jupyter_client.manager import KernelManager

WAIT = 60  # seconds; only a broken kernel takes this long


class Driver(unittest.TestCase):
    def manager(self):
        return KernelManager(kernel_name="wherefore")

    def setUp(self):
        self.kernel = self.manager()
        self.kernel.start_kernel()
        self.addCleanup(self.kernel.shutdown_kernel, now=True)
        self.addCleanup(lambda: self.client.stop_channels())
        self.connect()

    def connect(self):
        self.client = self.kernel.client()
        self.client.start_channels()
        self.client.wait_for_ready(WAIT)

    def reply(self, request, channel="shell"):
        while True:
            message = getattr(self.client, f"get_{channel}_msg")(timeout=WAIT)
            if message["parent_header"]["msg_id"] == request:
                return message["content"]

    def messages(self, request):
        """Yields what is published for a request, up to its idle status."""
        while True:
            message = self.client.get_iopub_msg(timeout=WAIT)
            if message["parent_header"].get("msg_id") == request:
                yield message
                if message["content"].get("execution_state") == "idle":
                    return

    def published(self, request, until=None):
        """Returns the (type, content) pairs of a request, up to its idle status or a message of the given type."""
        pairs = []
        for message in self.messages(request):
            pairs.append((message["msg_type"], message["content"]))
            if message["msg_type"] == until:
                break
        return pairs

    def outputs(self, request):
        return [pair for pair in self.published(request) if pair[0] not in ("status", "execute_input")]

    def value(self, code):
        request = self.client.execute(code)
        reply = self.reply(request)
        self.assertEqual(reply["status"], "ok", reply)
        return dict(self.published(request))["execute_result"]["data"]["text/plain"]

    def send(self, kind, channel="shell", **content):
        message = self.client.session.msg(kind, content)
        getattr(self.client, f"{channel}_channel").send(message)
        return message["header"]["msg_id"]

    def control(self, kind, **content):
        return self.reply(self.send(kind, "control", **content), "control")
