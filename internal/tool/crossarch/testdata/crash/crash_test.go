package crash

import (
	"testing"
	"time"
)

func TestHang(t *testing.T) { time.Sleep(time.Minute) }
