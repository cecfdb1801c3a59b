// Package output writes files whole or not at all.
package output

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile gives path the bytes that write produces. They go to a temporary
// file beside it, which takes its place only once it is complete, so a failure
// or a cancelled context leaves an earlier file as it was and nothing else behind.
//
// An earlier file keeps its permissions, and a read-only one is refused. A
// symbolic link stays, and its target is written. What cannot be replaced (a
// device, a pipe, or the process's own standard output) is written in place.
// The writer is buffered, and fails once the context is cancelled.
func WriteFile(ctx context.Context, path string, write func(io.Writer) error) error {
	err := writeFile(ctx, path, write)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// The system's message would name the temporary file, which the user never asked for.
	switch system := err.(type) {
	case *fs.PathError:
		err = system.Err
	case *os.LinkError:
		err = system.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func writeFile(ctx context.Context, path string, write func(io.Writer) error) error {
	earlier, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return replace(ctx, target(path), nil, write)
	}
	if err != nil {
		return err
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, earlier) {
			return fill(ctx, stream, write)
		}
	}
	// Opening also proves the right to write, which a rename would not ask for.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if !earlier.Mode().IsRegular() {
		defer file.Close()
		return fill(ctx, file, write)
	}
	file.Close()
	return replace(ctx, target(path), earlier, write)
}

// target follows symbolic links, the last of which may point at nothing yet.
// os.Stat has already refused a loop. Paths are not cleaned, since ".." after
// a linked directory is for the system to resolve.
func target(path string) string {
	link, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(link) {
		directory, _ := filepath.Split(path)
		link = directory + link
	}
	return target(link)
}

func replace(ctx context.Context, path string, earlier fs.FileInfo, write func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if earlier != nil {
		mode = earlier.Mode().Perm()
	}
	// os.CreateTemp would ignore the umask and leave a new file private.
	directory, _ := filepath.Split(path)
	file, err := os.OpenFile(directory+".overfit-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	discard := func() {
		file.Close()
		os.Remove(file.Name())
	}
	defer discard()
	// An interrupted process does not wait for a slow write to return.
	defer context.AfterFunc(ctx, discard)()

	if earlier != nil {
		file.Chmod(mode) // undoes the umask, on file systems that have permissions
	}
	if err := fill(ctx, file, write); err != nil {
		return err
	}
	for _, step := range []func() error{file.Sync, file.Close, ctx.Err} {
		if err := step(); err != nil {
			return err
		}
	}
	return os.Rename(file.Name(), path)
}

func fill(ctx context.Context, file *os.File, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(watched{ctx, file}, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush() // also returns any failure that write ignored
}

// watched is a writer that fails once its context is cancelled.
type watched struct {
	ctx  context.Context
	file *os.File
}

func (w watched) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.file.Write(p)
}
