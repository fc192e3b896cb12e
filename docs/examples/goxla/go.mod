// A module of its own, so that Shardwright does not depend on go-xla.
module github.com/shardwright/shardwright/docs/examples/goxla

go 1.26.0

require (
	github.com/gomlx/go-xla v0.2.2
	github.com/shardwright/shardwright v0.0.0
)

require (
	github.com/pkg/errors v0.9.1 // indirect
	github.com/x448/float16 v0.8.4 // indirect
	golang.org/x/sys v0.50.0 // indirect
	gonum.org/v1/gonum v0.17.0 // indirect
	google.golang.org/protobuf v1.36.11 // indirect
)

replace github.com/shardwright/shardwright => ../../..
