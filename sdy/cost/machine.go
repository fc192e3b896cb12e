// Package cost describes the machines that plans are priced on, and spells their figures.
package cost

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// A Machine describes devices and the links between them. Its JSON form is
// documented in docs/machines.md.
type Machine struct {
	// Version is 1.
	Version int    `json:"version"`
	Name    string `json:"name"`
	// Flops, Memory and MemoryBandwidth are those of one device: operations a second,
	// bytes, and bytes a second.
	Flops           float64 `json:"flops"`
	Memory          float64 `json:"memory"`
	MemoryBandwidth float64 `json:"memory_bandwidth"`
	// Links lists the levels of the network, the innermost first.
	Links []Link `json:"links"`
}

// A Link is one level of a [Machine]'s network.
type Link struct {
	// Devices is how many consecutive devices the level joins. The last joins all, and may have 0.
	Devices int64 `json:"devices,omitzero"`
	// Bandwidth is in bytes a second, one way, and Latency in seconds for each hop.
	Bandwidth float64 `json:"bandwidth"`
	Latency   float64 `json:"latency"`
}

//go:embed machines/*.json
var machines embed.FS

// MachineNames lists the built-in machines.
func MachineNames() []string {
	files, _ := machines.ReadDir("machines") // embedded
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".json")
	}
	return names
}

// NamedMachine returns a built-in machine.
func NamedMachine(name string) (*Machine, error) {
	data, err := machines.ReadFile("machines/" + name + ".json")
	if err != nil {
		return nil, fmt.Errorf("there is no machine %q; name one of %s, or a JSON file that describes yours", name, strings.Join(MachineNames(), ", "))
	}
	return ParseMachine(data)
}

// ParseMachine reads the JSON form of a machine. An error names the field.
func ParseMachine(data []byte) (*Machine, error) {
	var m Machine
	in := json.NewDecoder(bytes.NewReader(data))
	in.DisallowUnknownFields()
	err := in.Decode(&m)
	var wrongType *json.UnmarshalTypeError
	switch {
	case m.Version > 1:
	case errors.As(err, &wrongType):
		return nil, fmt.Errorf("field %q cannot be a JSON %s", cmp.Or(wrongType.Field, "(the whole file)"), wrongType.Value)
	case err != nil:
		return nil, fmt.Errorf("not a machine in JSON: %s", strings.TrimPrefix(err.Error(), "json: "))
	case in.More():
		return nil, errors.New("not a machine in JSON: text follows the closing brace")
	}
	if err := m.Verify(); err != nil {
		return nil, err
	}
	return &m, nil
}

// Verify returns an error that names the first field which makes no sense.
func (m *Machine) Verify() error {
	if m.Version != 1 {
		return fmt.Errorf(`field "version" is %d, but must be 1`, m.Version)
	}
	positive := func(field string, v float64) error {
		if v >= 1 && v <= 1e30 {
			return nil
		}
		return fmt.Errorf("field %q is missing or out of range; give a number from 1 to 1e30", field)
	}
	if err := cmp.Or(positive("flops", m.Flops), positive("memory", m.Memory), positive("memory_bandwidth", m.MemoryBandwidth)); err != nil {
		return err
	} else if len(m.Links) == 0 {
		return errors.New(`field "links" is missing or empty; give at least one link`)
	}
	inner := int64(1)
	for i, link := range m.Links {
		field := fmt.Sprintf("links[%d].", i)
		switch err := positive(field+"bandwidth", link.Bandwidth); {
		case err != nil:
			return err
		case !(link.Latency >= 0 && link.Latency <= 1e3):
			return fmt.Errorf("field %q must be from 0 to 1000 seconds", field+"latency")
		case link.Devices <= inner && (link.Devices != 0 || i < len(m.Links)-1):
			return fmt.Errorf("field %q must be above %d; only the last link may leave it out", field+"devices", inner)
		}
		inner = link.Devices
	}
	return nil
}
