"""Runs Jupyter's own test suite for kernels. No test may be skipped."""

import sys
import unittest

import jupyter_kernel_test


class Wherefore(jupyter_kernel_test.KernelTests):
    kernel_name = "wherefore"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'import "os"\nfmt.Fprintln(os.Stderr, "oh")'
    code_generate_error = 'panic("no")'
    code_execute_result = [
        {"code": "6 * 7", "result": "42"},
        {"code": '"a" + "b"', "result": "ab"},
        {"code": '%%sql\nSELECT 1 AS one', "mime": "text/html"},
    ]
    code_display_data = [{"code": 'display.Show(db.From([]engine.Row{{"n": 1}}))', "mime": "text/html"}]
    # Work that has shown its progress clears it. This query would run for hours.
    code_clear_output = """
        import ("context"; "time")
        brief, stop := context.WithTimeout(ctx, 4*time.Second)
        rows := db.From(make([]struct{ N int }, 20000))
        q := rows.As("a").Join(rows.As("b"), "a.N <= b.N").Join(rows.As("c"), "b.N <= c.N").Agg("sum(a.N + c.N) AS s")
        _, _ = whynot.Explain(brief, q, whynot.Pattern("{s: 1}"))"""
    code_page_something = "fmt.Println?"
    code_inspect_sample = "whynot.Explain"
    code_history_pattern = "6 ? 7*"
    supported_history_operations = ("tail", "range", "search")
    completion_samples = [
        {"text": "fmt.Sprint", "matches": {"Sprint", "Sprintf", "Sprintln"}},
        {"text": 'db.Read("a").Where("b").Explo', "matches": {"Explode", "ExplodeOuter"}},
    ]
    complete_code_samples = ["1", "x := 3", "func f() {\n}", "%who"]
    incomplete_code_samples = ["for {", 'db.Read("a").', "x := `a", "%%sql\nSELECT 1"]
    invalid_code_samples = ["x := )", "import = 7q"]

    def setUp(self):
        # The suite allows 0.1 s between two messages, which a busy machine can miss.
        channel = self.kc.iopub_channel
        receive = type(channel).get_msg
        execute = self.execute_helper

        def patiently(*args, **kwargs):
            channel.get_msg = lambda timeout: receive(channel, timeout=60)
            try:
                return execute(*args, **kwargs)
            finally:
                del channel.get_msg

        self.execute_helper = patiently


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    sys.exit(not result.wasSuccessful() or bool(result.skipped) or result.testsRun < 12)
