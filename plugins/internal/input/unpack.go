package input

import (
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/weft/weft/sdk"
)

// The compressions, by their extensions.
const (
	Gzip = ".gz"
	Zstd = ".zst"
)

// maxWindow is the most that zstd --long uses without being told to.
const maxWindow = 128 << 20

func compressionOf(head []byte) string {
	switch start := string(head[:min(len(head), 4)]); {
	case len(start) >= 2 && start[:2] == "\x1f\x8b":
		return Gzip
	case start == "\x28\xb5\x2f\xfd", start == "\x50\x2a\x4d\x18": // the latter is the frame that pzstd starts with
		return Zstd
	}
	return ""
}

// through returns the source whose bytes have gone through a filter. The filter may return a function to free it.
func (s Source) through(filter func(io.Reader) (io.Reader, func(), error)) Source {
	return Source{Name: s.Name, Open: func() (io.ReadCloser, error) {
		raw, err := s.Open()
		if err != nil {
			return nil, err
		}
		text, free, err := filter(raw)
		if err != nil {
			raw.Close()
			return nil, err
		}
		return filtered{text, raw, free}, nil
	}}
}

type filtered struct {
	io.Reader
	raw  io.Closer
	free func()
}

func (f filtered) Close() error {
	if f.free != nil {
		f.free()
	}
	return f.raw.Close()
}

func (s Source) unpacked(compression string) Source {
	return s.through(func(packed io.Reader) (io.Reader, func(), error) {
		if compression == Gzip {
			text, err := gzip.NewReader(packed)
			return unpacker{text, s.Name}, nil, damaged(s.Name, err)
		}
		text, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		return unpacker{text, s.Name}, text.Close, damaged(s.Name, err)
	})
}

type unpacker struct {
	text io.Reader
	name string
}

func (u unpacker) Read(buffer []byte) (int, error) {
	n, err := u.text.Read(buffer)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, damaged(u.name, err)
}

func damaged(name string, err error) error {
	if _, worded := errors.AsType[*sdk.Failure](err); worded || err == nil {
		return err
	}
	return sdk.Failf("badInput", "%s cannot be unpacked (%v); it is damaged or cut short, so get a whole copy", name, err)
}
