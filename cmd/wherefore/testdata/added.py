"""Uses the packages that `wherefore build` has added, through Jupyter's client."""

from jupyter_client.manager import run_kernel

with run_kernel(kernel_name="wherefore") as client:

    def run(code):
        shown = []
        reply = client.execute_interactive(code, timeout=60, output_hook=lambda m: shown.append(m["content"].get("data", {}).get("text/plain", "")))
        return reply["content"].get("evalue") or "".join(shown)

    def check(got, want):
        assert want in got, f"{want!r} is not in {got!r}"

    check(run('import "gonum.org/v1/gonum/stat"\nstat.Mean([]float64{1, 2, 6}, []float64{2, 1, 1})'), "2.5")
    check(run('import "gonum.org/v1/gonum/stat/distuv"\ndistuv.Normal{Mu: 3, Sigma: 1}.CDF(3)'), "0.5")
    check(run('stat.Mean("a", nil)'), "as []float64 value")
    check(client.complete("stat.Corr", reply=True)["content"]["matches"], "Correlation")
    check(client.inspect("stat.Mean", reply=True)["content"]["data"]["text/plain"], "weighted mean")

    check(run("table.Rate"), 'add import "example.com/go-rates/v2"')
    check(run('import "example.com/go-rates/v2"\ntable.Rate(table.Euro).Of(200)'), "220")
    check(run("fmt.Sprint(table.Huge>>98, table.Turn*table.Turn)"), "4 (-1+0i)")
    check(run("table.Big(db).Count(ctx)"), "1")
    check(client.inspect("table.Rate(1).Of", reply=True)["content"]["data"]["text/plain"], "Of converts an amount.")
    check(run("table.First([]int{1})"), "cannot use generic code")
    check(run("type Cell struct{ N int }\nvar c Cell\ntable.Fill(&c)\nc.N + 1"), "8")
    check(run("func (Cell) Skip() bool { return true }\ntable.Fill(&c)"), "cannot call the method Skip")
    check(run('import "example.com/go-rates/v2/broken"'), "was left out of the kernel")
    check(run('import "example.com/other"'), "/my rates' --with gonum.org/v1/gonum/stat@v0.16.0 --with example.com/other`")
