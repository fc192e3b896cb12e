package sdy_test

import (
	"fmt"

	"github.com/shardwright/shardwright/dialect/ir"
	"github.com/shardwright/shardwright/sdy"
)

func Example() {
	c := ir.NewContext(ir.NewRegistry(sdy.Dialect()))
	mesh, err := sdy.NewMesh(c, []sdy.MeshAxis{{Name: "data", Size: 2}, {Name: "model", Size: 4}}, nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	major, minor := mesh.Split(sdy.Axis{Name: "model"}, 2)
	s := sdy.Closed(c, sdy.MeshRef{Name: "mesh"}, [][]sdy.Axis{{{Name: "data"}, major}, {minor}})
	fmt.Println(s)
	fmt.Println("tile:", s.LocalShape(mesh, []int64{32, 7}))
	fmt.Println("devices that share rows:", mesh.Groups(s.Axes(1)))
	// Output:
	// #sdy.sharding<@mesh, [{"data", "model":(1)2}, {"model":(2)2}]>
	// tile: [8 4]
	// devices that share rows: [[0 1] [2 3] [4 5] [6 7]]
}
