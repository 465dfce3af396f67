//go:build !linux

package ram

import "errors"

func fromRlimit() (uint64, error) { return 0, errors.ErrUnsupported }
