package ir

import "strings"

const (
	maxLine    = 1024    // longer lines are rarely repeated
	maxLines   = 1 << 14 // bounds the memory that is spent on lines that never are
	batchLines = 512
	longText   = 1 << 16 // from this many bytes, another goroutine scans ahead of the parser
)

// A line is text that may be one whole op, up to its location.
type line struct {
	start, end int32
	next       int32 // where the next line starts, or 0 if a location comes first
	key        int32 // from 1; the same for lines that differ only in their value names
	names      span  // in its batch
	// These are set on the first line of a key, if it has a form.
	form  int32
	types span
}

// A batch has some lines, and the names and types on them.
type batch struct {
	lines []line
	names []valueSpelling
	types []typeSpelling
}

// A valueSpelling is where a name stands, without its #index.
type valueSpelling struct {
	start, end int32
	number     int32 // 12 for %12, and negative for a name of another form
}

// A lineScanner finds lines by the text alone, so it can work beside the parser.
type lineScanner struct {
	text
	pos           int
	batch         // being filled
	keys, forms   keyNumbers
	typeNumbers   keyTable[int32]
	key, spelling []byte // scratch
}

// keyNumbers numbers keys from 1. It forgets them whenever there are maxLines.
type keyNumbers struct {
	table keyTable[int32]
	count int32
}

func (k *keyNumbers) of(key []byte) int32 {
	if k.table.entries.n == maxLines {
		k.table = keyTable[int32]{}
	}
	number := &k.table.at(key).value
	if *number == 0 {
		k.count++
		*number = k.count
	}
	return *number
}

// next returns the next lines, or none at the end of the text, in the storage of a batch that is done with.
func (s *lineScanner) next(spent batch) batch {
	lines := spent.lines[:0]
	if s.names, s.types = spent.names[:0], spent.types[:0]; lines == nil {
		n := min(batchLines, len(s.src)/32)
		lines, s.names = make([]line, 0, n), make([]valueSpelling, 0, 3*n)
	}
	for s.pos = s.scan(s.pos, space); len(lines) < batchLines; {
		start, n := s.pos, strings.IndexByte(s.src[s.pos:], '\n')
		if n < 0 {
			break
		}
		if s.pos = s.scan(start+n, space); n > maxLine || s.src[start] == '#' { // as the definition of an alias starts
			continue
		}
		// A hook looks one token past its op, so the text must be followed by a known
		// one, which is part of the key: its location, or what starts the next op or ends the region.
		op, located := strings.TrimSuffix(s.src[start:start+n], "\r"), false
		if strings.HasSuffix(op, ")") {
			op, _, located = strings.Cut(op, " loc(")
		}
		switch next := s.at(s.pos); {
		case located:
			lines = append(lines, s.line(start, start+len(op), ""))
		case strings.HasSuffix(op, "{") || op == "}": // no whole op
		case next == '%' || next == '}' || next == '^':
			lines = append(lines, s.line(start, start+len(op), s.src[s.pos:s.pos+1]))
		case class[next]&identStart != 0:
			lines = append(lines, s.line(start, start+len(op), s.src[s.pos:s.scan(s.pos, identChar)]))
		}
	}
	return batch{lines, s.names, s.types}
}

// line takes the token that follows the text, or "" for a location.
func (s *lineScanner) line(start, end int, follower string) line {
	first, known := len(s.names), s.keys.count
	s.key = s.appendUnnamed(append(append(s.key[:0], follower...), '\n'), start, end, true)
	l := line{start: int32(start), end: int32(end), key: s.keys.of(s.key), names: span{int32(first), int32(len(s.names) - first)}}
	if l.key > known {
		s.addForm(&l, follower)
	}
	if follower != "" {
		l.next = int32(s.pos)
	}
	return l
}

// appendUnnamed appends some text without its value names, which it may add to the batch.
func (s *lineScanner) appendUnnamed(key []byte, at, end int, addNames bool) []byte {
	for {
		n := strings.IndexByte(s.src[at:end], '%')
		if n < 0 {
			return append(key, s.src[at:end]...)
		}
		name := at + n
		key = append(key, s.src[at:name+1]...)
		if at = s.nameEnd(name); at == name+1 {
			key = append(key, '\n', 0) // no name, so the line must not pass for one that has a name here
		}
		if addNames {
			cut, number := s.splitName(s.src[name:at])
			if cut > 1 {
				number = -1
			}
			s.names = append(s.names, valueSpelling{int32(name), int32(at), number})
		}
	}
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// A lineQueue hands the parser the lines of its text.
type lineQueue struct {
	batch
	ahead []line
	more  func(spent batch) batch // nil once it has returned no lines
}

// start begins to scan src. The caller must call stop in the end.
func (q *lineQueue) start(src string) (stop func()) {
	s := &lineScanner{text: text{src}}
	if q.more = s.next; len(src) < longText {
		return func() {}
	}
	const lead = 64
	batches, spare, stopped := make(chan batch, lead), make(chan batch, lead+2), make(chan struct{})
	for range lead {
		spare <- batch{}
	}
	go func() {
		defer close(batches)
		for {
			select {
			case spent := <-spare:
				b := s.next(spent)
				if len(b.lines) == 0 {
					return
				}
				batches <- b
			case <-stopped:
				return
			}
		}
	}()
	q.more = func(spent batch) batch {
		if spent.lines != nil {
			spare <- spent
		}
		return <-batches
	}
	return func() { close(stopped) }
}

// at returns the line that starts at pos, or the zero line, and forgets those before it.
func (q *lineQueue) at(pos int) line {
	for q.more != nil {
		for ; len(q.ahead) > 0; q.ahead = q.ahead[1:] {
			if start := int(q.ahead[0].start); start == pos {
				return q.ahead[0]
			} else if start > pos {
				return line{}
			}
		}
		q.batch = q.more(q.batch)
		if q.ahead = q.lines; len(q.ahead) == 0 {
			q.more = nil
		}
	}
	return line{}
}

// holds reports whether l is not forgotten yet, as it is once an op in a region of its own op has been read.
func (q *lineQueue) holds(l line) bool { return len(q.ahead) > 0 && q.ahead[0] == l }

// namesOn lists those of a line that q holds.
func (q *lineQueue) namesOn(l line) []valueSpelling { return q.names[l.names.first:][:l.names.n] }

func (q *lineQueue) typesOn(l line) []typeSpelling { return q.types[l.types.first:][:l.types.n] }
