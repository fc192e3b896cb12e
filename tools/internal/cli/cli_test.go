package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func TestReadDecodesByteOrderMarks(t *testing.T) {
	// The long text is larger in UTF-8 than in UTF-16, and takes several chunks.
	for _, text := range []string{"", "x", "// é 軸 😀\r\n", strings.Repeat("軸", 100_000)} {
		for _, enc := range []encoding.Encoding{encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
			saved, err := enc.NewEncoder().String(text)
			require.NoError(t, err)
			file := filepath.Join(t.TempDir(), "in.mlir")
			require.NoError(t, os.WriteFile(file, []byte(saved), 0o666))
			for _, name := range []string{file, "-"} {
				src, err := Read(name, iotest.OneByteReader(strings.NewReader(saved)))
				require.NoError(t, err)
				assert.True(t, text == src.Text, "%v, %d bytes from %s", enc, len(text), name)
			}
		}
	}
}

func TestReadRefusesWhatIsTooLarge(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "huge.mlir"))
	require.NoError(t, err)
	defer f.Close()
	require.NoError(t, f.Truncate(1<<31))
	_, err = Read(f.Name(), nil)
	assert.ErrorContains(t, err, "huge.mlir:1:1: error: the input reaches the limit of 2 GiB")

	const limit = 200_000
	_, err = readText(strings.NewReader(strings.Repeat(" ", limit)), limit)
	assert.NoError(t, err)
	_, err = readText(strings.NewReader(strings.Repeat(" ", limit+1)), limit)
	assert.ErrorIs(t, err, errTooLarge)
}

func TestReadHoldsAFileOnce(t *testing.T) {
	const size = 8 << 20
	file := filepath.Join(t.TempDir(), "in.mlir")
	require.NoError(t, os.WriteFile(file, make([]byte, size), 0o666))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Read(file, nil)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size*11/10))
}

func TestReadNamesTheFile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{dir, filepath.Join(dir, "missing")} {
		_, err := Read(name, nil)
		assert.ErrorContains(t, err, "cannot read "+name+": ")
	}
}

func put(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

func content(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func TestWriteReplacesOnlyOnSuccess(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "out")
	require.Error(t, Write(file, nil, put("half", io.ErrShortWrite)))
	assert.NoFileExists(t, file)
	require.NoError(t, Write(file, nil, put("old", nil)))
	require.Error(t, Write(file, nil, put("half", io.ErrShortWrite)))
	assert.Equal(t, "old", content(t, file))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)

	assert.ErrorContains(t, Write(dir, nil, put("", nil)), "cannot write "+dir+": ")
	assert.ErrorContains(t, Write(filepath.Join(dir, "no", "out"), nil, put("", nil)), "cannot write")
}

func TestWriteKeepsLinksModesAndDescriptors(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix files")
	}
	dir := t.TempDir()
	file, link := filepath.Join(dir, "out"), filepath.Join(dir, "link")
	require.NoError(t, os.Symlink("out", link))
	require.NoError(t, Write(link, nil, put("old", nil)))
	require.NoError(t, os.Chmod(file, 0o640))
	require.NoError(t, Write(link, nil, put("new", nil)))
	assert.Equal(t, "new", content(t, file))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())

	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	defer f.Close()
	require.NoError(t, Write(fmt.Sprint("/dev/fd/", f.Fd()), nil, put("er", nil)))
	assert.Equal(t, "newer", content(t, file))

	var stdout strings.Builder
	require.NoError(t, Write("/dev/stdout", &stdout, put("out", nil)))
	assert.Equal(t, "out", stdout.String())
}
