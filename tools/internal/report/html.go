package report

import (
	"embed"
	"encoding/json"
	"io"
	"strings"

	"github.com/shardwright/shardwright/sdy/shard"
	"github.com/shardwright/shardwright/sdy/spmd"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed script/*.js
	scripts embed.FS
)

const (
	// maxLineBytes cuts the lines of the program, as a constant can fill megabytes.
	maxLineBytes = 400
	// maxPictured is the most devices whose tiles and groups the page draws.
	maxPictured = 4096
)

// pageData is all that the page's script shows. The script puts it in the page as text, never as markup.
type pageData struct {
	Report *spmd.Explanation `json:"report"`
	Lines  []string          `json:"lines"`
	// Pictures has, for each collective, indices into Grids for before and after,
	// and into Groups. It has -1 where there is nothing to draw.
	Pictures [][3]int       `json:"pictures"`
	Grids    []shard.Grid   `json:"grids"`
	Groups   []deviceGroups `json:"groups"`
	// Advice and Beside have the words of the text report for the advice, and for the totals of a comparison.
	Advice []adviceText `json:"advice"`
	Beside [][]string   `json:"beside"`
}

type deviceGroups struct {
	Pairwise bool      `json:"pairwise"`
	Devices  [][]int64 `json:"devices"`
}

type adviceText struct {
	Savings string   `json:"savings"`
	Steps   []string `json:"steps"`
}

// HTML writes e, with the text of the program that it explains, as one page that needs no other file.
func HTML(w io.Writer, e *spmd.Explanation, program string) error {
	data := pageData{Report: e, Lines: []string{}, Pictures: [][3]int{}, Advice: []adviceText{}}
	for line := range strings.Lines(program) {
		if line = strings.TrimRight(line, "\r\n"); len(line) > maxLineBytes {
			line = strings.ToValidUTF8(line[:maxLineBytes], "") + " …"
		}
		data.Lines = append(data.Lines, line)
	}
	data.addPictures()
	for _, a := range e.Advice {
		data.Advice = append(data.Advice, adviceText{savings(a.Saving, e.Totals), steps(a.Change)})
	}
	if e.Against != nil {
		data.Beside = totalsBeside(e)
	}
	// Marshal escapes <, > and &, so nothing in the data can end its script element.
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	_, err = strings.NewReplacer("/*STYLE*/", pageCSS, "/*DATA*/", string(encoded), "/*SCRIPT*/", script()).WriteString(w, pageHTML)
	return err
}

// script joins the files of the page's script, in the order of their names.
func script() string {
	var text strings.Builder
	files, _ := scripts.ReadDir("script") // embedded
	for _, file := range files {
		content, _ := scripts.ReadFile("script/" + file.Name())
		text.Write(content)
	}
	return text.String()
}

// addPictures lists each distinct layout and set of groups once.
func (d *pageData) addPictures() {
	grids, groups := map[*shard.Layout]int{}, map[*[]int64]int{}
	gridOf := func(side spmd.Tiling) int {
		if _, ok := grids[side.Layout]; !ok {
			grids[side.Layout], d.Grids = len(d.Grids), append(d.Grids, d.grid(side.Layout))
		}
		return grids[side.Layout]
	}
	for _, c := range d.Report.Collectives {
		picture := [3]int{-1, -1, -1}
		if d.Report.Devices <= maxPictured && len(c.Groups) > 0 {
			if _, ok := groups[&c.Groups[0]]; !ok {
				groups[&c.Groups[0]], d.Groups = len(d.Groups), append(d.Groups, deviceGroups{c.Pairwise, c.Groups})
			}
			if picture[2] = groups[&c.Groups[0]]; c.Step != nil {
				picture[0], picture[1] = gridOf(c.Step.From), gridOf(c.Step.To)
			}
		}
		d.Pictures = append(d.Pictures, picture)
	}
}

// grid returns the content of l, where nil is one tile on all devices.
func (d *pageData) grid(l *shard.Layout) shard.Grid {
	if l != nil {
		return l.Grid()
	}
	whole := shard.Grid{Devices: make([]int64, d.Report.Devices)}
	for i := range whole.Devices {
		whole.Devices[i] = int64(i)
	}
	return whole
}
