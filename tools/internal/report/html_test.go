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
	"github.com/shardwright/shardwright/sdy/spmd"
	"github.com/shardwright/shardwright/tools/internal/llama"
	"github.com/shardwright/shardwright/tools/internal/report"
)

// browse opens the page for a program in Chromium, runs steps in it, and returns
// the lines that they say. They may call all(selector) and text(selector).
func browse(t *testing.T, program, steps string) []string {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	m, err := ir.Parse(ir.NewContext(spmd.Registry()), ir.Source{Name: "model.mlir", Text: program})
	require.NoError(t, err)
	e, err := spmd.Explain(t.Context(), m, spmd.ExplainOptions{})
	require.NoError(t, err)
	var page bytes.Buffer
	require.NoError(t, report.HTML(&page, e, program))
	page.WriteString(`<output id="said"></output><script>{
		const say = line => document.getElementById("said").append(line + "\n");
		const all = selector => [...document.querySelectorAll(selector)];
		const text = selector => all(selector).map(e => e.textContent).join("|");
		try {` + steps + `} catch (error) { say(error); }
	}</script>`)

	// Not t.TempDir, which fails the test if the browser's helpers are still writing there.
	dir, err := os.MkdirTemp("", "report")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "page.html")
	require.NoError(t, os.WriteFile(file, page.Bytes(), 0o666))
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + filepath.Join(dir, "profile"), "--window-size=1400,900",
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
	return strings.Split(html.UnescapeString(string(said[1])), "\n")
}

// The all_gather brings 96 bytes, and the all_reduce 48.
const twoCollectives = `sdy.mesh @mesh = <["x"=4]>
func.func @main(%a: tensor<4x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>} loc("NAME"), %b: tensor<4x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<4x8xf32>, tensor<8xf32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%b init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4x8xf32>, tensor<f32>) -> tensor<8xf32>
  %twice = stablehlo.add %a, %a : tensor<4x8xf32>
  %whole = sdy.reshard %twice <@mesh, [{}, {}]> : tensor<4x8xf32> loc("NAME":7:1)
  return %whole, %sum : tensor<4x8xf32>, tensor<8xf32>
}`

func TestPageSortsFiltersAndDraws(t *testing.T) {
	require.Equal(t, []string{
		"all_gather|all_reduce", "0|1|2|3|0–3", "48 B|96 B", "all_reduce|all_gather", "all_reduce along x: 48 B", "all_reduce", "all_gather",
	}, browse(t, twoCollectives, `
		const kinds = () => say(text("#rows td:first-child"));
		kinds();
		say(text(".tile"));
		say(text(".costly .cost"));
		all("#columns th")[2].click();
		kinds();
		all(".costly")[0].click();
		say(text("#detail h2"));
		const filter = all("#filter")[0], type = words => { filter.value = words; filter.dispatchEvent(new Event("input")); };
		type("partial");
		kinds();
		type("");
		all("#causes button")[0].click();
		kinds();`))
}

func TestNamesStayText(t *testing.T) {
	const name = `</script><!--<b id=made>/*SCRIPT*/`
	said := browse(t, strings.ReplaceAll(twoCollectives, "NAME", name), `say(all("#made").length); say(text("#detail p")); say(text(".line"));`)
	require.Len(t, said, 3)
	require.Equal(t, "0", said[0])
	require.Contains(t, said[1], "arg0 ("+name+")")
	require.Contains(t, said[2], `loc("`+name+`":7:1)`)
}

func TestLargeProgramDrawsOnlyWhatIsInView(t *testing.T) {
	m, err := llama.Build(ir.NewContext(spmd.Registry()), llama.Options{Layers: 20})
	require.NoError(t, err)
	require.Equal(t, []string{"true", "true"}, browse(t, m.String(), `
		say(parseInt(text("#count")) > 400);
		say(all("#rows tr").length + all(".line").length < 300);`))
}
