package report_test

import (
	"bytes"
	"context"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/llama"
	"github.com/shardwright/shardwright/tools/internal/report"
)

// browse opens the page for a program in Chromium, at a laptop's size, and compares a mesh x=4 with x=2. It runs
// steps there, which may call the functions defined below, and fails if one of their expectations is not met.
func browse(t *testing.T, program, steps string) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	m, err := ir.Parse(ir.NewContext(spmd.Registry()), ir.Source{Name: "model.mlir", Text: program})
	require.NoError(t, err)
	e, err := spmd.Explain(t.Context(), m, spmd.ExplainOptions{Advice: len(program) < 1<<12})
	require.NoError(t, err)
	if e.Mesh == "x=4" {
		mesh, err := sdy.NewMesh(m.Context(), []sdy.MeshAxis{{Name: "x", Size: 2}}, nil)
		require.NoError(t, err)
		require.NoError(t, spmd.Annotate(t.Context(), m, spmd.Annotations{Mesh: mesh}))
		other, err := spmd.Explain(t.Context(), m, spmd.ExplainOptions{})
		require.NoError(t, err)
		e.Compare(other)
	}
	var page bytes.Buffer
	require.NoError(t, report.HTML(&page, e, program))
	page.WriteString(`<output id="said"></output><script>{
		const say = line => document.getElementById("said").append(line + "\n");
		const all = selector => [...document.querySelectorAll(selector)];
		const text = selector => all(selector).map(e => e.textContent).join("|");
		const one = selector => document.querySelector(selector);
		const type = words => { one("#filter").value = words; one("#filter").dispatchEvent(new Event("input")); };
		const press = (selector, key) => one(selector).dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
		let expectations = 0;
		const expect = (got, want) => { if (expectations++, got !== want) say("expectation " + expectations + ": " + got + " is not " + want); };
		try {` + steps + `; say("done"); } catch (error) { say(error.stack); }
	}</script>`)

	// Not t.TempDir, which fails the test if the browser's helpers are still writing there.
	dir, err := os.MkdirTemp("", "report")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "page.html")
	require.NoError(t, os.WriteFile(file, page.Bytes(), 0o666))
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + filepath.Join(dir, "profile"), "--window-size=1366,768",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // root cannot have one
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(args, "--dump-dom", file)...).Output()
	require.NoError(t, err)
	said := regexp.MustCompile(`(?s)<output id="said">(.*?)\n</output>`).FindSubmatch(dom)
	require.NotNil(t, said, "the steps did not run")
	require.Equal(t, "done", html.UnescapeString(string(said[1])))
}

// The all_gather brings 96 bytes, and the all_reduce 48.
const twoCollectives = `sdy.mesh @mesh = <["x"=4]>
func.func @main(%a: tensor<4x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>} loc("NAME"), %b: tensor<4x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<4x8xf32>, tensor<8xf32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%b init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4x8xf32>, tensor<f32>) -> tensor<8xf32>
  %twice = stablehlo.add %a, %a : tensor<4x8xf32>
  %whole = sdy.sharding_constraint %twice <@mesh, [{}, {}]> : tensor<4x8xf32> loc("NAME":7:1)
  return %whole, %sum : tensor<4x8xf32>, tensor<8xf32>
}`

func TestPageSortsFiltersAndDraws(t *testing.T) {
	browse(t, twoCollectives, `
		const kinds = () => text("#rows td:nth-child(2)");
		expect(kinds(), "all_gather|all_reduce");
		expect(text(".tile"), "0|1|2|3|0–3");
		expect(text(".costly .cost"), "48 B|96 B");
		all("#columns th")[3].click();
		expect(kinds(), "all_reduce|all_gather");
		type("partial");
		expect(kinds(), "all_reduce");
		type("");

		// A filter from a bar shows at the table, and is cleared there.
		one("#causes button").click();
		expect(kinds() + " " + text("#chips"), "all_gather Sharding constraint ×");
		one("#chips button").click();
		expect(kinds() + " " + text("#chips"), "all_reduce|all_gather ");

		// A marked line wins over a filter, and says so.
		one("#causes button").click();
		one(".costly").click();
		expect(text("#detail h2"), "all_reduce along x: 48 B");
		expect(text("#rows .chosen td:nth-child(2)") + " " + text("#status"), "all_reduce The filter hid this row, so it is cleared.");

		one("#tab-Memory").click();
		press("#timeline", "Home");
		expect(text("#moment").includes(" during "), true);
		one("#tab-Groups").click();
		one("#tab-Memory").click();
		one("#detail").replaceChildren();
		one("#peak").click();
		expect(text("#detail h2").startsWith("The peak: " + text("#peak").slice("Peak ".length)), true);
		expect(text("#memory td:nth-child(4)").includes("NAME"), true);
		one("#tab-Advice").click();
		expect(text("#advice pre").includes("delete the constraint at NAME:7"), true);
		press("#tab-Advice", "ArrowRight");
		expect(one("#comparison").hidden, false);
		expect(text("#comparison table:first-of-type tbody tr:first-child td"), "received|144 B|96 B|-33%");`)
}

const steps = `sdy.mesh @mesh = <["x"=2, "y"=2, "z"=32]>
func.func @main(%a: tensor<64x64x64xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}, {"z"}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>},
    %l: tensor<8x64xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>},
    %r: tensor<64x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<64x64x64xf32>, tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}, tensor<8x8xf32>) {
  %0 = sdy.reshard %a <@mesh, [{"z"}, {}, {"x"}]> : tensor<64x64x64xf32>
  %1 = stablehlo.reverse %b, dims = [0] : tensor<8xf32>
  %2 = stablehlo.dot_general %l, %r, contracting_dims = [1] x [0] : (tensor<8x64xf32>, tensor<64x8xf32>) -> tensor<8x8xf32>
  return %0, %1, %2 : tensor<64x64x64xf32>, tensor<8xf32>, tensor<8x8xf32>
}`

func TestEachCollectiveShowsItsOwnStep(t *testing.T) {
	browse(t, steps, `
		// The steps of the reshard form a chain, and its line leads to each.
		const next = new Map();
		for (let i = 0; i < marks.get(5).collectives.length; i++) {
			one(".costly").click();
			next.set(...text("figcaption code").split("|"));
		}
		expect(next.size > 1 && next.size === all("#neighbours button").length, true);
		let sharding = '[{"x"}, {"y"}, {"z"}]';
		next.forEach(() => sharding = next.get(sharding));
		expect(sharding, '[{"z"}, {}, {"x"}]');

		all(".costly")[1].click();
		expect(text(".tile"), "0–31, 64–95|32–63, 96–127|from 32–63, 96–127|from 0–31, 64–95");
		expect(ranges([0, 8, 16, 24, 32, 40]), "0, 8, …, 40");

		press("#program", "n");
		expect(text("#annotations button"), "arg2 (l)|arg3 (r)");
		all("#annotations button")[1].click();
		expect(text(".line.chosen span:first-child"), "4");

		// Every sharding names every axis, but only these rows move along y.
		type("y");
		expect([...new Set(text("#rows td:nth-child(3)").split("|").map(axes => axes.includes("y")))].join(), "true");
		type("7");
		expect(text("#rows td:nth-child(2)"), "all_reduce");`)
}

func TestNamesStayText(t *testing.T) {
	const name = `</script><!--<b id=made>/*SCRIPT*/`
	browse(t, strings.ReplaceAll(twoCollectives, "NAME", name), `
		const name = "<" + "/script><" + "!--<b id=made>/*SCRIPT*/";
		expect(all("#made").length, 0);
		expect(text("#cause").includes("arg0 (" + name + ")"), true);
		expect(text(".line").includes('loc("' + name + '":7:1)'), true);
		expect(text("#memory td").includes(name) && text("#advice").includes(name), true);`)
}

func TestLargeProgramWorksByKeyboard(t *testing.T) {
	m, err := llama.Build(ir.NewContext(spmd.Registry()), llama.Options{Layers: 10})
	require.NoError(t, err)
	browse(t, m.String(), `
		const inView = (selector, pane) => {
			const box = one(selector).getBoundingClientRect(), around = one(pane).getBoundingClientRect();
			return box.top >= around.top && box.bottom <= Math.min(around.bottom, innerHeight) + 1;
		};
		const bothInView = () => inView("#rows .chosen", "#scroller") && inView(".line.chosen", "#program");
		const line = () => Number(text(".line.chosen span:first-child"));
		press("#tab-Groups", "ArrowRight");
		expect(parseInt(text("#count")) > 200, true);
		expect(all("#rows tr").length + all(".line").length < 100, true);
		press("#scroller", "End");
		expect(view.table.chosen === view.shown.at(-1) && bothInView(), true);

		const marked = [...marks.keys()].sort((a, b) => a - b);
		press("#program", "Home");
		expect(line() === marked[0] && bothInView(), true);
		marks.get(marked[0]).collectives.forEach(() => press("#program", "n"));
		expect(line() === marked[1] && bothInView(), true);
		press("#program", "End");
		expect(line() === marked.at(-1) && bothInView(), true);
		one("#goto").value = marked[50];
		press("#goto", "Enter");
		expect(line() === marked[50] && bothInView(), true);
		expect(document.documentElement.scrollWidth <= innerWidth, true);`)
}
