package kernel

import (
	"slices"
	"sync"
)

// Large is the size in bytes from which a buffer is worth reusing, and an op worth running once for several devices.
const Large = 16 << 10

// A Pool keeps buffers that nothing reads any more. The one that was put last
// is handed out first, as it is the likeliest to be in the cache.
type Pool struct {
	mu    sync.Mutex
	idle  [][]byte
	bytes int
}

// Put gives up a buffer.
func (p *Pool) Put(buffer []byte) {
	const maxBuffers, maxBytes = 128, 64 << 20
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle, p.bytes = append(p.idle, buffer), p.bytes+len(buffer)
	for len(p.idle) > maxBuffers || len(p.idle) > 1 && p.bytes > maxBytes {
		p.bytes -= len(p.idle[0])
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

// take returns nil unless there is a buffer of just that size.
func (p *Pool) take(size int) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, buffer := range slices.Backward(p.idle) {
		if len(buffer) == size {
			p.idle, p.bytes = slices.Delete(p.idle, i, i+1), p.bytes-size
			return buffer
		}
	}
	return nil
}
