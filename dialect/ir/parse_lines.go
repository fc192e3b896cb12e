package ir

import "strings"

const (
	maxLine    = 1024    // longer lines are rarely repeated
	maxLines   = 1 << 14 // bounds the memory that is spent on lines that never are
	batchLines = 256
	longText   = 1 << 16 // from this many bytes, another goroutine scans ahead of the parser
)

// A line is text that may be one whole op, up to its location.
type line struct {
	start, end int32
	next       int32 // where the next line starts, or 0 if a location comes first
	key        int32 // the same for lines that differ only in their value names
	names      []valueSpelling
}

// A valueSpelling is where a name stands, without its #index.
type valueSpelling struct {
	start, end int32
	number     int32 // 12 for %12, and negative for a name of another form
}

// A lineScanner finds lines by the text alone, so it can work beside the parser.
type lineScanner struct {
	text
	pos     int
	keys    keyTable
	dropped int // keys of earlier tables
	key     []byte
	names   []valueSpelling // spare room for those of the next lines
}

// batch returns the next lines, or none at the end of the text.
func (s *lineScanner) batch() []line {
	lines := make([]line, 0, min(batchLines, len(s.src)/32))
	for s.pos = s.scan(s.pos, space); len(lines) < batchLines; {
		start, n := s.pos, strings.IndexByte(s.src[s.pos:], '\n')
		if n < 0 {
			break
		}
		if s.pos = s.scan(start+n, space); n > maxLine {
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
	return lines
}

// line takes the token that follows the text, or "" for a location.
func (s *lineScanner) line(start, end int, follower string) line {
	key, names := append(append(s.key[:0], follower...), '\n'), s.names
	if cap(names) < 8 {
		names = make([]valueSpelling, 0, min(1024, len(s.src)/16))
	}
	for at := start; ; {
		n := strings.IndexByte(s.src[at:end], '%')
		if n < 0 {
			key = append(key, s.src[at:end]...)
			break
		}
		name := at + n
		key = append(key, s.src[at:name+1]...)
		if at = s.nameEnd(name); at == name+1 {
			key = append(key, '\n') // no name, so the line must not pass for one that has a name here
		}
		cut, number := s.splitName(s.src[name:at])
		if cut > 1 {
			number = -1
		}
		names = append(names, valueSpelling{int32(name), int32(at), number})
	}
	s.key, s.names = key, names[len(names):]
	if len(s.keys.keys) == maxLines {
		s.keys, s.dropped = keyTable{}, s.dropped+maxLines
	}
	n, _ := s.keys.number(key)
	l := line{start: int32(start), end: int32(end), key: int32(s.dropped + n), names: names}
	if follower != "" {
		l.next = int32(s.pos)
	}
	return l
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

// A lineQueue hands the parser the lines of its text.
type lineQueue struct {
	ahead []line
	more  func() []line // nil once it has returned none
}

// start begins to scan src. The caller must call stop in the end.
func (q *lineQueue) start(src string) (stop func()) {
	s := &lineScanner{text: text{src}}
	if q.more = s.batch; len(src) < longText {
		return func() {}
	}
	batches, stopped := make(chan []line, 64), make(chan struct{})
	go func() {
		defer close(batches)
		for batch := s.batch(); len(batch) > 0; batch = s.batch() {
			select {
			case batches <- batch:
			case <-stopped:
				return
			}
		}
	}()
	q.more = func() []line { return <-batches }
	return func() { close(stopped) }
}

// at returns the line that starts at pos, or nil, and forgets those before it.
func (q *lineQueue) at(pos int) *line {
	for q.more != nil {
		for ; len(q.ahead) > 0; q.ahead = q.ahead[1:] {
			if l := &q.ahead[0]; int(l.start) == pos {
				return l
			} else if int(l.start) > pos {
				return nil
			}
		}
		if q.ahead = q.more(); len(q.ahead) == 0 {
			q.more = nil
		}
	}
	return nil
}
