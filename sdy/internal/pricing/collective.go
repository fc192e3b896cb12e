package pricing

// A Collective is a way for a group of devices to exchange data.
type Collective int

// The collectives of StableHLO, and then the other ways in which a program moves data between devices.
const (
	AllGather Collective = iota
	AllReduce
	AllToAll
	ReduceScatter
	CollectivePermute
	CollectiveBroadcast
	CollectiveReduce
	RaggedAllToAll
	Send
	Recv
	RemoteCopy // inside a kernel
)

var collectiveNames = [...]string{
	"all_gather", "all_reduce", "all_to_all", "reduce_scatter",
	"collective_permute", "collective_broadcast", "collective_reduce",
	"ragged_all_to_all", "send", "recv", "remote_copy",
}

// String returns the name of the op without its dialect, such as all_gather.
func (c Collective) String() string {
	if c < 0 || int(c) >= len(collectiveNames) {
		return "unknown"
	}
	return collectiveNames[c]
}

// Pairwise reports whether c goes from sources to targets, and not within groups.
func (c Collective) Pairwise() bool { return c == CollectivePermute || c >= Send }

// received is the number of bytes that the busiest device receives when each
// of groupSize devices contributes operandBytes. The group size of a
// pairwise one does not matter: a target receives one operand.
func (c Collective) received(operandBytes, groupSize int64) float64 {
	size, n := float64(operandBytes), float64(groupSize)
	switch {
	case c.Pairwise():
		return size
	case groupSize <= 1:
		return 0
	case c == AllGather:
		return size * (n - 1)
	case c == AllReduce:
		return 2 * size * (n - 1) / n
	case c == AllToAll || c == ReduceScatter:
		return size * (n - 1) / n
	}
	return size // a broadcast or a reduction is passed along the ring once, and a ragged exchange may fill its buffer
}
