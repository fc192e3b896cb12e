package pricing

import (
	"encoding/json"
	"strings"

	"github.com/shardwright/shardwright/dialect/ir"
)

// An Estimate is what a Pallas kernel says that one run of it takes.
type Estimate struct {
	Flops float64 `json:"flops"`
	// Traffic is in bytes to and from the device's memory, and Remote in bytes between devices.
	Traffic float64 `json:"bytes_accessed"`
	Remote  float64 `json:"remote_bytes_transferred"`
}

// EstimateOf reads the cost_estimate of a custom call, and reports whether it has one that makes sense.
func EstimateOf(op ir.Op) (Estimate, bool) {
	config := ir.AttrOf[*ir.StringAttr](op, "backend_config")
	if config == nil || !strings.Contains(config.Value(), "cost_estimate") {
		return Estimate{}, false
	}
	var fields struct {
		Config struct {
			Estimate *Estimate `json:"cost_estimate"`
		} `json:"custom_call_config"`
	}
	if json.Unmarshal([]byte(config.Value()), &fields) != nil || fields.Config.Estimate == nil {
		return Estimate{}, false
	}
	const most = 1 << 62
	if e := *fields.Config.Estimate; min(e.Flops, e.Traffic, e.Remote) >= 0 && max(e.Flops, e.Traffic, e.Remote) <= most {
		return e, true
	}
	return Estimate{}, false
}
