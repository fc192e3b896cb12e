package ir

import (
	"runtime"
	"slices"
)

const (
	chunkOps    = 512
	maxPrinters = 4 // more would only wait for the writer
)

// ops writes the ops of b before end, each on a new line. A long block is shared among the cores.
func (p *Printer) ops(b Block, end Op) {
	var starts []Op // of the chunks after the first
	for op, n := b.First(), 0; p.concurrent && op != end; op, n = op.Next(), n+1 {
		if n > 0 && n%chunkOps == 0 {
			starts = append(starts, op)
		}
	}
	if len(starts) >= manyOps/chunkOps/2 {
		p.inChunks(slices.Insert(starts, 0, b.First()), end)
		return
	}
	for op := b.First(); op != end; op = op.Next() {
		p.Newline().op(op)
	}
}

// A piece is some text of a chunk. The last one also has what the chunk leaves behind.
type piece struct {
	text  []byte
	last  bool
	blobs []*blob
	err   error
}

// A relay carries one printer's text to the writer, and the buffers back. Their
// number bounds how far it runs ahead, so a large constant is never whole in memory.
type relay struct {
	pieces chan piece
	spare  chan []byte
}

func newRelay() relay {
	const buffers = 2
	r := relay{make(chan piece, buffers), make(chan []byte, buffers+1)} // and the printer's own
	for range buffers {
		r.spare <- make([]byte, 0, flushBytes+maxLine)
	}
	return r
}

func (r relay) Write(text []byte) (int, error) {
	r.pieces <- piece{text: append(<-r.spare, text...)}
	return len(text), nil
}

// inChunks prints from the first of starts up to end. Printers take the chunks in
// turn, and this goroutine writes their text in order.
func (p *Printer) inChunks(starts []Op, end Op) {
	relays := make([]relay, min(runtime.GOMAXPROCS(0), maxPrinters, len(starts)))
	for i := range relays {
		relays[i] = newRelay()
		printer := &Printer{
			w: relays[i], opts: p.opts, indent: p.indent, defaultDialect: p.defaultDialect,
			names: p.names, locs: p.locs,
		}
		go func() {
			for k := i; k < len(starts); k += len(relays) {
				err := printer.chunk(starts[k], end)
				relays[i].pieces <- piece{printer.buf, true, printer.blobs, err}
				printer.buf, printer.blobs = <-relays[i].spare, nil
			}
		}()
	}
	p.flush(0)
	for k := 0; k < len(starts); {
		r := relays[k%len(relays)]
		piece := <-r.pieces
		if p.write(piece.text); p.err == nil {
			p.err = piece.err
		}
		p.blobs = append(p.blobs, piece.blobs...)
		if r.spare <- piece.text[:0]; piece.last {
			k++
		}
	}
}

func (p *Printer) chunk(first, end Op) (err error) {
	defer first.recoverHook(&err)
	for op, n := first, 0; op != end && n < chunkOps; op, n = op.Next(), n+1 {
		p.Newline().op(op)
	}
	return nil
}
