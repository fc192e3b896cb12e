package cli

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Write calls write with the named file, or with stdout for "" and "-". A regular
// file is replaced only if write succeeds, and keeps its permissions and the
// symbolic links to it. A device, pipe or open descriptor is written directly.
func Write(name string, stdout io.Writer, write func(io.Writer) error) error {
	return replace(name, stdout, false, write)
}

// WriteFrom is [Write] for what running the command again on input would restore. Unless it replaces
// that input, the file reaches the disk when the system sees fit, as a new file does.
func WriteFrom(input string, stdin io.Reader, name string, stdout io.Writer, write func(io.Writer) error) error {
	return replace(name, stdout, !Overwrites(name, input, stdin), write)
}

func replace(name string, stdout io.Writer, reserves bool, write func(io.Writer) error) error {
	if name == "" || name == "-" || name == "/dev/stdout" {
		return write(stdout)
	}
	return replaceAll([]string{name}, reserves, func(files []io.Writer) error { return write(files[0]) })
}

// WriteAll is [Write] for several files, none of which is replaced unless write succeeds.
func WriteAll(names []string, write func([]io.Writer) error) error {
	return replaceAll(names, false, write)
}

// maxOpen is well below what systems let a process have open. Further files are opened for each write.
const maxOpen = 128

func replaceAll(names []string, reserves bool, write func([]io.Writer) error) error {
	outputs, writers := make([]output, len(names)), make([]io.Writer, len(names))
	for i, name := range names {
		f, target, err := temporaries.create(name)
		if err != nil {
			return fileError("write", name, err)
		}
		defer func() {
			if f.Close(); target != "" {
				temporaries.remove(f.Name()) // there is nothing left to remove after the rename
			}
		}()
		outputs[i], writers[i] = output{f: f, name: name, target: target, reserves: reserves && target != ""}, &outputs[i]
		if i >= maxOpen && target != "" {
			outputs[i].closed = true
			f.Close()
		}
	}
	if err := write(writers); err != nil {
		return err
	}
	for _, o := range outputs {
		if !o.closed {
			if err := o.f.Close(); err != nil {
				return fileError("write", o.name, err)
			}
		}
	}
	for _, o := range outputs {
		if o.target != "" {
			if err := os.Rename(o.f.Name(), o.target); err != nil {
				return fileError("write", o.name, err)
			}
		}
	}
	return nil
}

// An output keeps the name of a temporary file out of errors.
type output struct {
	f                *os.File
	name, target     string
	reserves, closed bool
	written          int64
}

func (o *output) Write(p []byte) (n int, err error) {
	f := o.f
	if o.closed {
		if f, err = os.OpenFile(f.Name(), os.O_WRONLY|os.O_APPEND, 0); err != nil {
			return 0, fileError("write", o.name, err)
		}
		defer func() { err = cmp.Or(err, fileError("write", o.name, f.Close())) }()
	}
	if o.reserves {
		reserve(f, o.written, int64(len(p)))
	}
	n, err = f.Write(p)
	o.written += int64(n)
	return n, fileError("write", o.name, err)
}

// create opens a new file that is to be renamed to target, or else name itself.
func create(name string) (f *os.File, target string, err error) {
	old, err := os.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, "", err
	}
	target, descriptor := followLinks(name)
	if old != nil {
		// Opening it also refuses a write-protected file, which a rename would replace.
		f, err = os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil || descriptor || !old.Mode().IsRegular() {
			return f, "", err
		}
		f.Close()
	}
	// Unlike os.CreateTemp, this gives a new file the usual permissions.
	dir, _ := filepath.Split(target)
	f, err = os.OpenFile(dir+".tmp-"+strconv.FormatUint(rand.Uint64(), 36), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil && old != nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return f, target, err
}

// followLinks returns the path that name leads to, which need not exist, unless
// it leads to a descriptor that the process has open.
func followLinks(name string) (target string, descriptor bool) {
	for range 255 {
		if strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/") {
			return name, true
		}
		link, err := os.Readlink(name)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(name); !filepath.IsAbs(link) {
			link = dir + link // Join would resolve ".." without regard to links
		}
		name = link
	}
	return name, false
}

// SameFile reports whether two names lead to one regular file, or would once that is written.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	a, _ = followLinks(a)
	b, _ = followLinks(b)
	dirA, errA := os.Stat(filepath.Dir(a))
	dirB, errB := os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(dirA, dirB) && filepath.Base(a) == filepath.Base(b)
}

// Overwrites reports whether writing to the name output would replace what [Read] reads for the name input.
func Overwrites(output, input string, stdin io.Reader) bool {
	if output == "" || output == "-" {
		return false
	} else if input != "-" {
		return SameFile(output, input)
	}
	f, ok := stdin.(fs.File)
	if !ok {
		return false
	}
	read, errRead := f.Stat()
	written, errWritten := os.Stat(output)
	return errRead == nil && errWritten == nil && read.Mode().IsRegular() && os.SameFile(read, written)
}
