"""Harms a cluster in the ways that happen, under a kernel that uses it. The steps share the cluster, which is slow to start."""

import base64
import contextlib
import http.client
import ipaddress
import json
import os
import pathlib
import re
import socket
import subprocess
import threading
import time
import unittest
import urllib.error
import urllib.request

import driver
import psutil

driver.WAIT = 240  # a new cluster is slow at first
TOKEN = os.environ["SPARK_CONNECT_AUTHENTICATE_TOKEN"]

SETUP = """
numbers := make([]struct{ N int }, 600)
for i := range numbers {
	numbers[i].N = i
}
pairs := func(db *engine.Session) *engine.Frame {
	side := db.From(numbers).Distinct()
	return side.As("a").Join(side.As("b"), "true").Select("a.N AS x", "b.N AS y")
}
why := func(db *engine.Session) string {
	sums := pairs(db).GroupBy("x").Agg("sum(y) AS total")
	q := pairs(db).Where("y > 5").LeftJoin(sums.Where("x < 300"), "x").Where("total > 0").GroupBy("x").Agg("count(*) AS n")
	report, err := whynot.Explain(ctx, q, whynot.Pattern(`{x: 400, n: > 596}`))
	if err != nil {
		panic(err)
	}
	report.Notes = nil // where a budget ends the search, each engine goes by its own estimates
	return report.String()
}
embedded, err := engine.Open()
small := db.From(numbers).Distinct()
kept, err := whatif.Provision(ctx, whatif.Parameterize(small.With("v", "N"), "v", "v * p[N]", whatif.Defaults{"p": 1}).Agg("sum(v) AS v"),
	whatif.MemoryBudget(0))
doubled := func() (any, error) {
	outcome, err := kept.Eval(ctx, whatif.Set("p", 2))
	if err != nil {
		return nil, err
	}
	rows, err := outcome.Collect(ctx)
	if err != nil {
		return nil, err
	}
	return rows[0]["v"], nil
}
doubled()
"""

RUNAWAY = """
many := db.From(numbers).Distinct().As("a").Join(db.From(numbers).As("b"), "true").Select("a.N * 600 + b.N AS i").Distinct()
many.As("a").Join(many.As("b"), "true").Agg("max(md5(concat(a.i, b.i)))")
"""


def until(condition):
    deadline = time.monotonic() + driver.WAIT
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def page(url, password=""):
    login = base64.b64encode(f"anyone:{password}".encode()).decode()
    return urllib.request.urlopen(urllib.request.Request(url, headers={"Authorization": f"Basic {login}"}), timeout=driver.WAIT)


class Forwarder:
    """An address that stays the same while the server behind it changes."""

    def __init__(self, url):
        self.url, self.open, self.dead = url, set(), set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        while True:
            near, _ = self.listener.accept()
            try:
                far = socket.create_connection(("127.0.0.1", int(self.url.rsplit(":", 1)[1])))
            except OSError:
                near.close()
                continue
            self.open |= {near, far}
            for ends in (near, far), (far, near):
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in self.dead:
                    target.sendall(data)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


class Harm(driver.Driver):
    def setUp(self):
        self.up = subprocess.Popen(
            [os.environ["WHEREFORE"], "cluster", "up", "--port", "0"],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        )
        self.addCleanup(self.up.communicate)
        self.addCleanup(self.up.kill)
        said, self.url = self.up.stderr.readline(), self.up.stdout.readline().strip()
        self.assertRegex(self.url, r"^sc://127\.0\.0\.1:\d+$", said)
        self.assertNotIn(TOKEN, said)
        self.ui, self.token_file = re.search(r"(http://[\d.]+:\d+).* password in (.*)", said).groups()
        self.forwarder = Forwarder(self.url)
        os.environ["WHEREFORE_REMOTE"] = f"sc://127.0.0.1:{self.forwarder.listener.getsockname()[1]}/;token={TOKEN}"
        super().setUp()

    def executors(self):
        application = json.load(page(f"{self.ui}/api/v1/applications", TOKEN))[0]["id"]
        listed = json.load(page(f"{self.ui}/api/v1/applications/{application}/executors", TOKEN))
        return {e["id"]: e for e in listed if e["id"] != "driver"}

    def total(self, count):
        return sum(e[count] for e in self.executors().values())

    def processes(self, word=""):
        everything = psutil.Process(self.up.pid).children(recursive=True)
        return [p for p in everything if p.status() != psutil.STATUS_ZOMBIE and word in " ".join(p.cmdline())]

    def failure(self, code):
        began = time.monotonic()
        reply = self.reply(self.client.execute(code))
        self.assertEqual(reply["status"], "error")
        self.assertNotIn(TOKEN, reply["evalue"])
        print(f"{time.monotonic() - began:.1f} s: {reply['evalue']}")
        return reply["evalue"]

    def waiting(self, code):
        """Runs a cell until it says that it is waiting for Spark."""
        request = self.client.execute(code)
        self.assertTrue(any("Waiting for Spark at 127.0.0.1" in str(message["content"]) for message in self.messages(request)))
        return request

    def test_in_turn(self):
        self.assertEqual(self.value(SETUP), "359400")
        self.check_open_to_its_owner()
        self.check_closed_to_others()
        self.check_secrets_are_hidden()
        self.check_interrupt()
        self.check_killed_worker()
        self.check_silent_connection()
        self.check_stopped_server()

    def check_open_to_its_owner(self):
        count = "direct.From(numbers).Distinct().Count(ctx)"
        self.assertEqual(self.value(f'direct, err := cluster.Connect(ctx, "{self.url}")\n{count}'), "600")
        self.assertIn(b"Spark Jobs", page(self.ui, pathlib.Path(self.token_file).read_text()).read())

    def check_closed_to_others(self):
        everything = [psutil.Process(self.up.pid), *self.processes()]
        listening = {c.laddr for p in everything for c in p.net_connections("tcp") if c.status == "LISTEN"}
        self.assertGreater(len(listening), 6)
        guarded = set()
        for ip, port in listening:
            self.assertTrue(ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback, ip)
            for path in "/", "/json/", "/api/v1/applications", "/metrics/json/", "/static/webui.css", "/v1/submissions/status/0":
                with self.assertRaises((OSError, http.client.HTTPException), msg=f"{port}{path} is open") as refusal:
                    page(f"http://127.0.0.1:{port}{path}")
                if not isinstance(refusal.exception, urllib.error.HTTPError):
                    break  # the port is not for pages
                self.assertIn(refusal.exception.code, (401, 403))
                guarded.add(port)
        self.assertEqual(len(guarded), 5, "the pages of the master, two workers and the driver, and the proxy")
        without_token = f"sc://127.0.0.1:{self.forwarder.listener.getsockname()[1]}"
        for url in without_token, self.url + "/;token=wrong":
            self.assertIn("refused access", self.failure(f'cluster.Connect(ctx, "{url}")'))

    def check_secrets_are_hidden(self):
        (folder,) = {pathlib.Path(p.cwd()) for p in self.processes("SparkConnectServer")}
        for private in folder, pathlib.Path(self.token_file):
            self.assertEqual(private.stat().st_mode & 0o077, 0, private)
        secrets = [TOKEN, *re.findall(r"secret\w* (\S+)", (folder / "spark-defaults.conf").read_text())]
        logs = [*folder.glob("*.log"), *folder.glob("work-*/*/*/std*")]
        self.assertEqual((len(secrets), len(logs)), (3, 8))
        shown = str([p.cmdline() for p in self.processes()] + [log.read_bytes() for log in logs])
        self.assertEqual([secret for secret in secrets if secret in shown], [])

    def check_interrupt(self):
        executors = self.executors().keys()
        request = self.client.execute(RUNAWAY)
        steady = []  # the last stage never ends, so it is the one that stays
        until(lambda: steady.append((self.total("activeTasks"), self.total("completedTasks"))) or
              len(steady) > 30 and steady[-1][0] > 0 and len(set(steady[-30:])) == 1)
        began = time.monotonic()
        self.kernel.interrupt_kernel()
        self.assertEqual(self.reply(request)["status"], "error")
        stopped = time.monotonic()
        self.assertEqual(self.value("small.Count(ctx)"), "600")
        print(f"the interrupt took {stopped - began:.2f} s, and the next query {time.monotonic() - stopped:.2f} s")
        until(lambda: self.total("activeTasks") == 0)
        self.assertEqual(self.executors().keys(), executors, "the tasks did not stop by themselves")

    def check_killed_worker(self):
        want = self.value("why(embedded)")
        self.assertIn("Where", want)
        worker = self.processes("deploy.worker.Worker")[0]
        doomed, before = [worker, *worker.children()], self.total("completedTasks")
        request = self.client.execute("why(db)")
        until(lambda: self.total("completedTasks") > before + 8 and self.total("activeTasks") > 0)
        for process in doomed:
            process.kill()
        self.assertFalse(self.client.shell_channel.msg_ready(), "the explanation ended too soon")
        self.assertEqual(self.reply(request)["status"], "ok")
        self.assertEqual(dict(self.published(request))["execute_result"]["data"]["text/plain"], want)
        self.assertEqual(len(self.executors()), 1)
        self.assertEqual(self.value("doubled()"), "359400")

    def check_silent_connection(self):
        self.forwarder.dead |= self.forwarder.open
        self.assertEqual(self.value("doubled()"), "359400")

    def check_stopped_server(self):
        everything = self.processes()
        (folder,) = {p.cwd() for p in self.processes("SparkConnectServer")}
        self.up.kill()  # with no chance to tidy up
        until(lambda: not os.path.exists(folder))
        for process in everything:
            with contextlib.suppress(psutil.NoSuchProcess):
                until(lambda: process.status() == psutil.STATUS_ZOMBIE)
        self.assertFalse(os.path.exists(self.token_file))
        self.assertIn("cannot reach Spark at 127.0.0.1", self.failure("direct.From(numbers).Distinct().Count(ctx)"))

        request = self.waiting("small.Count(ctx)")
        self.kernel.interrupt_kernel()
        self.assertEqual(self.reply(request)["status"], "error")
        request = self.waiting("small.Count(ctx)")
        self.forwarder.url = os.environ["SPARE_CLUSTER"]
        self.assertEqual(dict(self.published(request))["execute_result"]["data"]["text/plain"], "600")
        self.assertIn("run Provision or Load again", self.failure("doubled()"))


unittest.main()
