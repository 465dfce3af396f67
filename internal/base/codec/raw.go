package codec

import "github.com/fxamacker/cbor/v2"

// Raw is a field that is kept in its encoding, for another package to decode.
type Raw = cbor.RawMessage

// IsNull reports whether raw holds no value.
func IsNull(raw Raw) bool { return len(raw) == 0 || string(raw) == "\xf6" }
