package notebooks

// This file drives JupyterLab in a headless Chromium.

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

// patience bounds each wait. It is reached only when something is wrong.
const patience = 2 * time.Minute

// lab is a JupyterLab with a browser.
type lab struct {
	browser             context.Context
	folder, root, token string
}

// startLab serves a copy of this folder, with settings and a store of trust of its own. It starts Jupyter with repo2docker's command,
// and under a base URL as Binder does.
func startLab(t *testing.T) *lab {
	program := chromium(t)
	l, home := &lab{folder: filepath.Join(t.TempDir(), "notebooks"), token: uuid.NewString()}, t.TempDir()
	require.NoError(t, os.CopyFS(l.folder, os.DirFS(".")))
	for name, settings := range map[string]string{
		"notebook-extension/tracker":      `{"windowingMode": "none"}`, // so that all cells are in the page
		"apputils-extension/notification": `{"fetchNews": "false"}`,
		"docmanager-extension/plugin":     `{"autosave": false}`,
	} {
		path := filepath.Join(home, "settings", "@jupyterlab", name+".jupyterlab-settings")
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(settings), 0o600))
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	l.root = "http://" + free.Addr().String() + "/user/ada"
	server := jupyter(t, "notebook", "--no-browser", "--allow-root", "--ip=127.0.0.1", fmt.Sprint("--port=", free.Addr().(*net.TCPAddr).Port),
		"--ServerApp.port_retries=0", "--ServerApp.root_dir="+filepath.Dir(l.folder), "--ServerApp.base_url=/user/ada/", "--IdentityProvider.token="+l.token,
		"--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly",
		"--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
	server.Env = append(server.Env, "JUPYTER_DATA_DIR="+home,
		"JUPYTERLAB_SETTINGS_DIR="+filepath.Join(home, "settings"), "JUPYTERLAB_WORKSPACES_DIR="+filepath.Join(home, "workspaces"))
	log, err := os.Create(filepath.Join(home, "log"))
	require.NoError(t, err)
	server.Stderr, server.WaitDelay = log, 20*time.Second
	server.Cancel = func() error { return l.call(http.MethodPost, "shutdown") }
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_, _ = server.Wait(), log.Close() // it was told to end, so its status says nothing
		if said, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("JupyterLab said:\n%s", said)
		}
	})
	require.Eventually(t, func() bool { return l.call(http.MethodGet, "status") == nil }, patience, 100*time.Millisecond)

	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(program), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1300, 1000)}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update",
		"disable-sync", "disable-dev-shm-usage",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	options = append(options, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")) // an export names scripts on the network
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	l.browser, stop = chromedp.NewContext(allocator)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(l.browser))
	return l
}

func chromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	require.NotEqual(t, "true", os.Getenv("CI"), "Chromium is required when CI=true")
	t.Skip("Chromium is missing; `make test` sets it up")
	return ""
}

func (l *lab) call(method, api string) error {
	request, err := http.NewRequest(method, l.root+"/api/"+api+"?token="+l.token, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// tab is a page that shows one notebook.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// open shows a notebook in a new tab, once its kernel is ready.
func (l *lab) open(t *testing.T, name string) tab {
	return l.visit(t, "/lab/workspaces/"+uuid.NewString()+"/tree/notebooks/"+name)
}

func (l *lab) visit(t *testing.T, path string) tab {
	ctx, stop := chromedp.NewContext(l.browser)
	t.Cleanup(stop)
	p := tab{t, ctx}
	p.do(chromedp.Navigate(l.root + path + "?token=" + l.token))
	p.await(`window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == "idle" &&
		!document.querySelector("#jupyterlab-splash") && document.querySelector(".jp-CodeCell")`)
	return p
}

// write makes a notebook of some cells.
func (l *lab) write(t *testing.T, name string, sources ...string) string {
	require.NoError(t, os.WriteFile(filepath.Join(l.folder, name), manual.Notebook(t, sources...), 0o600))
	return name
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, steps...))
}

// prelude is what the tests' JavaScript can use.
const prelude = `const all = (selector, within = document) => [...within.querySelectorAll(selector)];
	const notebook = () => jupyterapp.shell.currentWidget.model.toJSON();
	const cell = text => all(".jp-CodeCell").find(c => c.querySelector(".jp-InputArea").textContent.includes(text));
	const marks = within => all(".wherefore-mark", within).filter(m => m.checkVisibility());`

// ask gives the value of a JavaScript expression.
func ask[T any](p tab, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T]("(async () => {"+prelude+"return "+expression+"})()", chromedp.EvalAwaitPromise))
	require.NoError(p.t, err, expression)
	return value
}

// await waits until a JavaScript expression is true. One that throws, as while a page loads, is not true yet.
func (p tab) await(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("(() => {"+prelude+"return !!("+condition+")})()"))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("%s did not come true (%v) in this page:\n%s", condition, err, ask[string](p, `(document.querySelector(".jp-Notebook") ?? document.body).innerText`))
		}
	}
}

// runAll runs the notebook, and gives the errors of its cells.
func (p tab) runAll() []string {
	p.t.Helper()
	return ask[[]string](p, `(await jupyterapp.commands.execute("notebook:clear-all-cell-outputs"),
		await jupyterapp.commands.execute("notebook:run-all-cells"),
		notebook().cells.flatMap(c => c.outputs ?? []).filter(o => o.output_type == "error").map(o => o.evalue))`)
}

// centre scrolls to an element, and gives its middle once the page has come to rest there.
func (p tab) centre(element string) (x, y float64) {
	p.t.Helper()
	p.await(element)
	at := ask[[]float64](p, `(async e => {
		for (let last = "";;) {
			e.scrollIntoView({block: "center"});
			await new Promise(done => setTimeout(done, 200));
			const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2];
			if (last == String(at) && box.y > 0 && box.bottom < innerHeight) return at;
			last = String(at);
		}
	})(`+element+")")
	return at[0], at[1]
}

func (p tab) click(element string) {
	p.t.Helper()
	p.do(chromedp.MouseClickXY(p.centre(element)))
}

// drag moves an element sideways with the mouse.
func (p tab) drag(element string, pixels float64) {
	p.t.Helper()
	x, y := p.centre(element)
	p.do(chromedp.DragAndDropXY(x, y, x+pixels, y, 8))
}
