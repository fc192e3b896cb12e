package ir

// manyOps is the size from which a second goroutine pays for itself.
const manyOps = 4096

// verifiesOnTwoCores reports whether m is valid. Another goroutine does the walk,
// which runs no hook, and hands over the ops whose rules are still to be checked.
// So hooks run in order on the caller's goroutine, and may intern. It gives no
// error, as which side finds a fault first is a matter of chance.
func (m *Module) verifiesOnTwoCores() bool {
	const batchSize = 256
	batches := make(chan []int32, 64)
	var walkErr error
	view := m.view()
	go func() {
		defer close(batches)
		defer view.Op().recoverHook(&walkErr)
		batch := make([]int32, 0, batchSize)
		walkErr = view.verify(func(op Op) error {
			if batch = append(batch, op.d.id); len(batch) == batchSize {
				batches <- batch
				batch = make([]int32, 0, batchSize)
			}
			return nil
		})
		batches <- batch
	}()

	valid := true
	for batch := range batches {
		for _, id := range batch {
			valid = valid && m.op(id).Verify() == nil
		}
	}
	m.shapes = view.shapes
	return valid && walkErr == nil
}

// view returns m for another goroutine to read while m's Context interns more.
// It must not intern anything itself, and m's ops must not change but for their shapes.
func (m *Module) view() *Module {
	view := *m
	view.ctx = new(*m.ctx)
	return &view
}
