package state

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// maxDataDepth stops the walk of data that contains itself.
const maxDataDepth = 1000

// HashData returns the hash of a game's read-only data, as docs/match-data.md
// defines it. Replays store it, so it must never change.
func HashData(v reflect.Value) (uint64, error) {
	t := v.Type()
	for t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	name := rootName(t, "Data")
	if err := checkData(v.Type(), name, map[reflect.Type]bool{}); err != nil {
		return 0, err
	}
	h := dataHasher{digest: xxhash.New()}
	if !h.value(v, 0) {
		return 0, fmt.Errorf("%s contains itself, or is nested more than %d deep; link its parts by index", name, maxDataDepth)
	}
	return max(h.digest.Sum64(), 1), nil
}

// checkData goes by type, so that a map whose list happens to be empty does not
// hide a fault of the next one.
func checkData(t reflect.Type, path string, seen map[reflect.Type]bool) error {
	if seen[t] {
		return nil
	}
	seen[t] = true
	// The fields of these are made of allowed kinds, but equal values of them
	// differ between processes or word sizes.
	switch name, pkg := engineName(t), t.PkgPath(); {
	case strings.HasPrefix(name, "internal/world/") && name != storePrefix+"Handle":
		return fmt.Errorf("%s is a container or a cache of a world; use a slice", path)
	case t.Kind() == reflect.Struct && (pkg == "time" || pkg == "sync" || pkg == "sync/atomic" || pkg == "math/big"):
		return fmt.Errorf("%s is %s; use integers, strings and slices", path, t)
	}
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Name == "_" {
				continue
			}
			inner := path + "." + f.Name
			if !f.IsExported() && engineName(f.Type) != "" && engineName(t) == "sim/ecs."+baseName(t) {
				inner = path // a wrapper's field means nothing to a game
			}
			if err := checkData(f.Type, inner, seen); err != nil {
				return err
			}
		}
	case reflect.Array, reflect.Slice:
		return checkData(t.Elem(), path+"[]", seen)
	case reflect.Pointer:
		return checkData(t.Elem(), path, seen)
	case reflect.Map:
		return fmt.Errorf("%s is %s, which has no order; hash a sorted slice, and build the map from that", path, t)
	case reflect.Chan, reflect.Func, reflect.Interface, reflect.UnsafePointer:
		return fmt.Errorf("%s is %s, which has no value to hash; use plain data", path, t)
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128, reflect.Uintptr:
		return fmt.Errorf("%s is %s; %s", path, t, remedy(t.Kind()))
	}
	return nil
}

type dataHasher struct {
	digest *xxhash.Digest
	word   [8]byte
}

func (h *dataHasher) number(n uint64, size uintptr) {
	binary.LittleEndian.PutUint64(h.word[:], n)
	_, _ = h.digest.Write(h.word[:size]) // a digest never fails
}

func (h *dataHasher) flag(set bool) {
	if set {
		h.number(1, 1)
	} else {
		h.number(0, 1)
	}
}

// value reports false if v is too deep.
func (h *dataHasher) value(v reflect.Value, depth int) bool {
	ok := depth <= maxDataDepth
	switch t := v.Type(); t.Kind() {
	case reflect.Bool:
		h.flag(v.Bool())
	case reflect.Int:
		h.number(uint64(v.Int()), 8)
	case reflect.Uint:
		h.number(v.Uint(), 8)
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		h.number(uint64(v.Int()), t.Size())
	case reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		h.number(v.Uint(), t.Size())
	case reflect.String:
		h.number(uint64(v.Len()), 8)
		_, _ = h.digest.WriteString(v.String())
	case reflect.Pointer:
		h.flag(!v.IsNil())
		ok = ok && (v.IsNil() || h.value(v.Elem(), depth+1))
	case reflect.Struct:
		for i := 0; i < t.NumField() && ok; i++ {
			ok = t.Field(i).Name == "_" || h.value(v.Field(i), depth+1)
		}
	case reflect.Slice, reflect.Array:
		h.number(uint64(v.Len()), 8)
		if t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 { // as below, but at the speed of the hash
			_, _ = h.digest.Write(v.Bytes())
			break
		}
		for i := 0; i < v.Len() && ok; i++ {
			ok = h.value(v.Index(i), depth+1)
		}
	}
	return ok
}
