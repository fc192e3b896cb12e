package examples_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/shardwright/shardwright/docs/examples"
)

func Example() {
	text, err := examples.Programs.ReadFile("dense.mlir")
	if err != nil {
		log.Fatal(err)
	}
	description, _, _ := strings.Cut(string(text), "\n")
	fmt.Println(strings.TrimSpace(description))
	// Output: // A dense layer whose contracting dimension is split over two devices.
}
