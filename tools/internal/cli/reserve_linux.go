package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// reserve gives a part of f its blocks on disk, as linkers do. Otherwise ext4 finds them, and starts to
// write the whole file out, inside the rename, which is a tenth of a run. It changes no data, and may fail.
func reserve(f *os.File, offset, size int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_KEEP_SIZE, offset, size)
}
