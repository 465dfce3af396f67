package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/fxamacker/cbor/v2"
)

// Codec encodes values of one type. It is safe for concurrent use.
type Codec[T any] struct {
	encoder cbor.UserBufferEncMode
	decoder cbor.DecMode
}

// New returns the codec for T.
func New[T any]() Codec[T] {
	// The options are constants that the library accepts, so neither call fails.
	encoder, _ := cbor.EncOptions{Time: cbor.TimeRFC3339NanoUTC}.UserBufferEncMode()
	decoder, _ := cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: 1 << 27, MaxMapPairs: 1 << 27}.DecMode()
	return Codec[T]{encoder, decoder}
}

// Encode returns value's encoding.
func (c Codec[T]) Encode(value *T) ([]byte, error) { return c.encoder.Marshal(value) }

// EncodeTo appends value's encoding to out.
func (c Codec[T]) EncodeTo(out *bytes.Buffer, value *T) error {
	return c.encoder.MarshalToBuffer(value, out)
}

// Decode reads an encoding. The result shares no memory with data.
func (c Codec[T]) Decode(data []byte) (value T, err error) {
	err = c.decoder.Unmarshal(data, &value)
	return value, err
}

// EncodeChecked returns value's encoding and then its checksum, for a file of its own.
func (c Codec[T]) EncodeChecked(value *T) ([]byte, error) {
	encoded, err := c.Encode(value)
	return binary.LittleEndian.AppendUint32(encoded, Checksum(encoded)), err
}

// DecodeChecked reads what [Codec.EncodeChecked] returned, if it is whole.
func (c Codec[T]) DecodeChecked(data []byte) (value T, err error) {
	end := len(data) - 4
	if end < 0 || Checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return value, errors.New("the checksum is wrong")
	}
	return c.Decode(data[:end])
}

// IsCutShort reports whether in ends before the encoding with which it starts.
func (c Codec[T]) IsCutShort(in io.Reader) bool {
	err := c.decoder.NewDecoder(in).Skip()
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
