module github.com/lockstep/lockstep/tests/bench

go 1.26.0

require (
	github.com/ByteArena/box2d v1.0.2
	github.com/cespare/xxhash/v2 v2.3.0
	github.com/spf13/cobra v1.10.2
)

require (
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/stretchr/testify v1.12.1 // indirect
	github.com/vmihailenco/msgpack/v5 v5.4.1 // indirect
	golang.org/x/sys v0.50.0 // indirect
)

require (
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/mlange-42/ark v0.8.1
	github.com/lockstep/lockstep v0.0.0
	github.com/spf13/pflag v1.0.9 // indirect
	github.com/vmihailenco/tagparser/v2 v2.0.0 // indirect
)

replace github.com/lockstep/lockstep => ../..
