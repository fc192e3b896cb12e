package sdy

// NumDevices returns the number of devices in m. A mesh without axes has one.
func (m *Mesh) NumDevices() int64 { return m.numDevices }

// Device returns the id of the device at a row-major position of the mesh, from
// 0 to NumDevices-1.
func (m *Mesh) Device(position int64) int64 {
	if m.deviceIDs == nil {
		return position
	}
	return m.deviceIDs[position]
}

// Position is the inverse of [Mesh.Device]. It returns -1 for a device that is
// not in the mesh.
func (m *Mesh) Position(device int64) int64 {
	switch {
	case m.IsMaximal() && device == m.deviceIDs[0]:
		return 0
	case m.IsMaximal() || device < 0 || device >= m.numDevices:
		return -1
	case m.deviceIDs == nil:
		return device
	}
	return m.positions[device]
}

// Stride returns how far apart in position two neighbours along a are, so that
// the coordinate on a is position / stride % size.
func (m *Mesh) Stride(a Axis) int64 {
	i := m.AxisIndex(a.Name)
	return m.strides[i] * (m.axes[i].Size / m.end(a))
}

// Coord returns the coordinate on a of a device of the mesh.
func (m *Mesh) Coord(device int64, a Axis) int64 {
	return m.Position(device) / m.Stride(a) % m.AxisSize(a)
}

// ShardIndex returns which shard a device of the mesh holds of a dimension that
// is split on axes.
func (m *Mesh) ShardIndex(device int64, axes []Axis) int64 {
	var index int64
	for _, a := range axes {
		index = index*m.AxisSize(a) + m.Coord(device, a)
	}
	return index
}

// Groups partitions the devices into those that differ only along axes, which
// must not conflict. A group lists device ids by shard index, and the groups
// are in mesh order of the remaining axes.
func (m *Mesh) Groups(axes []Axis) [][]int64 {
	bases, offsets := m.offsets(m.Complement(axes)), m.offsets(axes)
	groups := make([][]int64, len(bases))
	devices := make([]int64, len(bases)*len(offsets))
	for i, base := range bases {
		groups[i], devices = devices[:len(offsets):len(offsets)], devices[len(offsets):]
		for j, offset := range offsets {
			groups[i][j] = m.Device(base + offset)
		}
	}
	return groups
}

// offsets lists, by shard index along axes, the positions whose other coordinates are 0.
func (m *Mesh) offsets(axes []Axis) []int64 {
	offsets := make([]int64, 1, max(m.Size(axes), 1))
	for i := len(axes) - 1; i >= 0; i-- {
		minor, stride, size := offsets, m.Stride(axes[i]), m.AxisSize(axes[i])
		for coord := int64(1); coord < size; coord++ {
			for _, offset := range minor {
				offsets = append(offsets, coord*stride+offset)
			}
		}
	}
	return offsets
}
