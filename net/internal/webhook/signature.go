package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	timestampHeader = "Lockstep-Timestamp"
	signatureHeader = "Lockstep-Signature"
	// maxSkew bounds how long a request that was overheard can be sent again.
	maxSkew = 5 * time.Minute
	// maxBodySize bounds what a receiver reads before it knows who sent it.
	maxBodySize = 16 << 20
)

func signature(key []byte, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	return "sha256=" + hex.EncodeToString(mac.Sum(nil))
}

func sign(key, body []byte, now time.Time) http.Header {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	return http.Header{
		"Content-Type":  {"application/json"},
		timestampHeader: {timestamp},
		signatureHeader: {signature(key, timestamp, body)},
	}
}

// Verify returns the body of a request that was signed with key at about now.
func Verify(r *http.Request, key []byte, now time.Time) ([]byte, error) {
	timestamp, claimed := r.Header.Get(timestampHeader), r.Header.Get(signatureHeader)
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || claimed == "" || r.Body == nil {
		return nil, fmt.Errorf("the request needs a body and the headers %s and %s", timestampHeader, signatureHeader)
	}
	if seconds < now.Add(-maxSkew).Unix() || seconds > now.Add(maxSkew).Unix() {
		return nil, fmt.Errorf("the request's timestamp is more than %v from this machine's clock", maxSkew)
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodySize+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the request's body: %w", err)
	case len(body) > maxBodySize:
		return nil, errTooLarge
	case !hmac.Equal([]byte(claimed), []byte(signature(key, timestamp, body))):
		return nil, errors.New("the request is not signed with this key")
	}
	return body, nil
}

var errTooLarge = fmt.Errorf("the body has more than %d MiB", maxBodySize>>20)
