"""Asks with the kernel's commands, and pastes the code of repairs, as a user who writes no Go would."""

import re
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

from driver import Driver

STAFF = """id,name,dept,Hire Date,n
1,Ann,Sales,2020-01-05,10.5
2,O'Brien,a\\b,2021-03-04,20
3,Cy,,2022-07-01,3
"""


class Sources(HTMLParser):
    """Collects the code on a report's cards."""

    def __init__(self, page):
        super().__init__()
        self.texts, self.tag, self.depth = [], None, 0
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        if self.depth:
            self.depth += tag == self.tag
        elif "wherefore-source" in (dict(attributes).get("class") or ""):
            self.tag, self.depth = tag, 1
            self.texts.append("")

    def handle_endtag(self, tag):
        self.depth -= bool(self.depth) and tag == self.tag

    def handle_data(self, text):
        if self.depth:
            self.texts[-1] += text


class Questions(Driver):
    def shown(self, code):
        request = self.client.execute(code)
        reply = self.reply(request)
        self.assertEqual(reply["status"], "ok", f"{code}\n{reply}")
        return dict(self.published(request)).get("execute_result", {}).get("data")

    def failure(self, code):
        return "\n".join(self.reply(self.client.execute(code, stop_on_error=False)).get("traceback", ["no error"]))

    def test_all(self):
        staff = Path(self.enterContext(tempfile.TemporaryDirectory()), "staff.csv")
        staff.write_text(STAFF)
        self.shown(f"%%sql orders\nFROM 'data/shop/orders.csv'\n%%sql staff\nFROM '{staff}'")
        for part in (self.patterns, self.tables, self.carets, self.interrupting, self.pasting):
            with self.subTest(part.__name__):
                part()

    def patterns(self):
        """A pattern picks the rows that SQL would."""
        for typed, condition in [(c, c) for c in (
            "name = 'O''Brien'", "dept = 'a\\b'", "n > 3 AND name <> 'Ann'", "dept IS NULL", "dept IS NOT NULL", "dept NOT IN ('Sales')",
            "id NOT BETWEEN 2 AND 3 AND n > 1", "id = 1 OR id = 2 AND n > 100", "NOT (id = 1)", "name LIKE '%n'", "id = n", "id = 4 // id", "3 < n",
            "lower(name) = 'ann'", "\"Hire Date\" >= DATE '2021-01-01'", "id::TEXT = '1'", "name <> '-- x; y'",
        )] + [
            ("\n  WHERE id > 1 -- it's\n  AND n > 3 /* x */\n;", "id = 2"), ("name = \"Ann\"", "id = 1"), ("s.id = 1, n > 1", "id = 1"),
            ("Hire Date > '2021-01-01'", "id > 1"), ("name: 'Ann', n: > 3", "id = 1"), ("{name = 'Ann'}", "id = 1"),
            ("{id: between 2 and 3, dept: is null};", "id = 3"), ("", "true"),
        ]:
            wanted = re.findall(r"(?m)^ *(\d)$", self.value(f"%%sql\nSELECT id FROM staff WHERE {condition}"))
            self.assertTrue(wanted, condition)
            self.assertEqual(re.findall(r"\{id: (\d)", self.value(f"%why staff {typed}")), wanted, typed)

    def tables(self):
        self.shown("%%sql paid\nSELECT id, channel FROM orders WHERE status = 'Paid'")
        for code, said in {
            "-- Is it right?\n%audit PAID; -- Ann's query": "near-miss-constant",
            "%whynot paid": "status = 'Paid' → status = 'paid'",
            "%whynot paid id = 999": "%audit checks the query",
            "%whynot (SELECT id, coupon AS code FROM orders) code = 'k-1'": "coupon → sku",
            "%unwanted (FROM orders WHERE total >= 60) total = 60": "Where total >= 60 → ",
            "%differs paid (SELECT id, channel FROM 'data/shop/orders.csv' WHERE status = 'paid')": "status = 'paid'",
            "%diff orders 'data/shop/orders.csv' id, -- isn't enough\n sku": "compared by id, sku",
            "%diff data/shop/orders.csv orders.Limit(9) ON id sku": "1 row removed",
        }.items():
            self.assertIn(said, self.value(code), code)

    def carets(self):
        """The caret stands where ‸ does."""
        for marked, said in {
            "%whynot staff id = 1\n  AND ‸nme = 'x'": 'did you mean "name"',
            "%whynot staff {id: 1, ‸nme: 2}": 'did you mean "name"',
            "%whynot staff name = ‸Ann": "single quotes",
            "%whynot staff \"Hire Date\" = ‸2020-01-05": "a date goes in quotes",
            "%why (SELECT a.id, b.id FROM staff a, staff b) ‸b.id = 1": 'no column "b.id"',
            "%whynot ‸staf id = 1": 'did you mean "staff"',
            "%whynot ‸id = 1": "name comes first",
            "%audit (SELECT ‸nme FROM staff)": 'no column "nme"',
            "%audit ‸'payments.csv'": "data/shop/payments.csv",
            "%differs staff‸": "a table is needed",
            "%diff orders staff id ‸sku": 'in staff, no column "sku"',
            "%%sql a\nFROM staff\n%%sql\nFROM a WHERE dept = ‸\"Sales\"": "write 'Sales'",
            "-- All.\n‸select * from staff": "put the line %%sql above it",
            "/* All. */ ‸With a AS (FROM staff) FROM a": "put the line %%sql above it",
            "‸FROM 'a.csv'": "put the line %%sql above it",
            "‸whynot staff id = 1": "write %whynot",
            "%why ‸not staff id = 1": "write %whynot",
            "from := 1 +‸": "expected operand",
            'staff.Where("id > 1").Where("name <> \\"dept\\" AND ‸nme > 1").\n  Select("id")': "nme",
            'n, err := staff.\n  Join(db.‸Read("absent.csv"), "id").\n  Count(ctx)': "absent.csv",
            'staff.Where("CAST(‸name AS INT) > 1").\n  Limit(1)': "TRY_CAST",
            'staff.Limit(1).‸Count(ctx).Limit(2)': "multiple-value",
        }.items():
            code, report = marked.replace("‸", ""), self.failure(marked.replace("‸", ""))
            self.assertIn(said, report)
            before, after = next(line for line in marked.split("\n") if "‸" in line).split("‸")
            self.assertEqual(re.findall(r"\| (.*)\n *\| ( *)\^", report), [(before + after, " " * len(before))], f"{code}\n{report}")
        many = "id + n, " * 30
        line, indent = re.search(r"\| (.*)\n *\| ( *)\^", self.failure(f"%%sql\nSELECT {many}nme, {many}1 FROM staff")).groups()
        self.assertEqual((line[0], line[len(indent):][:3], line[-1], len(line)), ("…", "nme", "…", 82))
        for name, mend in {"type": "my_type", "net sales": "net_sales", "q1-2024": "q1_2024"}.items():
            self.assertIn(f"write %%sql {mend}\n", self.failure(f"%%sql {name}\nFROM staff"))

    def interrupting(self):
        """A long question shows progress, and an interrupt ends it."""
        request = self.client.execute("%why (SELECT sum(a.range * b.range) AS s FROM range(1000000) a, range(1000000) b) s > 0", stop_on_error=False)
        self.assertIn("wherefore-progress", str(self.published(request, until="display_data")))
        self.kernel.interrupt_kernel()
        self.assertEqual(self.reply(request)["ename"], "Interrupt")

    def pasting(self):
        """The first card's code gives the rows of the query that was meant."""
        low, high = "%%sql low\nFROM orders WHERE id > 101\n", "%%sql high\nSELECT id FROM low WHERE id < 104\n"
        rows = 'db.From([]engine.Row{{"id": 101}, {"id": 102}, {"id": 103}})'
        for cells, question, start, wanted in [
            ([low, high], "%whynot high id = 104", "%%sql high\n", "102 103 104"),
            ([low, high], "%whynot high id = 101", "%%sql low\n", "101 102 103"),
            ([low, high], "%differs high (SELECT id FROM orders WHERE id <= 104)", "%%sql low\n", "101 102 103 104"),
            ([low, "%%sql low\nSELECT id FROM low WHERE id < 104"], "%whynot low id = 104", "%%sql low\n", "102 103 104"),
            ([low, high, 'q := high.Where("id <> 1").Where("id > 102")'], "%whynot q id = 102", "high.Where(", "102 103"),
            ([low, high, 'q := high.Select("id")'], "%whynot q id = 101", "db.SQL(", "101 102 103"),
            (['low := orders.Where("id > 101")', high], "%whynot high id = 101", "db.SQL(", "101 102 103"),
            (["other, err := engine.Open()", 'q := other.SQL("SELECT id FROM \'data/shop/orders.csv\' WHERE id < $1", nil, 103)'],
             "%whynot q id = 103", "other.SQL(", "101 102 103"),
            ([], 'type T struct{ ID int `json:"id"` }\nids := []T{{101}, {102}}\n'
             'whynot.Explain(ctx, db.From(ids).Where("id > 101"), whynot.Pattern("{id: 101}"))', "db.From(ids)", "101 102"),
            ([f'q := {rows}.Where("id > 101")'], "%whynot q id = 101", "// The kernel", "101 102 103"),
            ([f'q := {rows}.Where("id > 101")\nfor range 4 {{ q = q.Union(q).Distinct() }}'], "%whynot q id = 101", "func()", "101 102 103"),
        ]:
            for cell in cells:
                self.shown(cell)
            code = Sources(self.shown(question)["text/html"]).texts[0]
            self.assertTrue(code.startswith(start), f"{question}\n{code}")
            for _ in range(2):  # a pasted cell can be run again
                self.assertEqual(" ".join(re.findall(r"(?m)^ *(\d+)$", self.value(code))), wanted, code)
        self.shown('project, err := dbt.Load(ctx, db, "data/dbt_shop")')
        file, code = Sources(self.shown('%whynot project.Model("orders") order_id = 110')["text/html"]).texts[:2]
        self.assertIn("{{ ref(", file)
        self.assertRegex(self.value(code), r"(?m)^ *110 ")


if __name__ == "__main__":
    unittest.main()
