// The single operations, on the value of src/cases/server.rs.

package main

import "reflect"

type Server struct {
	ID        uint64
	Name      string
	Region    string
	Enabled   bool
	TimeoutMs uint32
	Retries   uint32
	Weight    float64
	Listeners []Listener
}

type Listener struct {
	Host   string
	Port   uint16
	Limits Limits
}

type Limits struct{ Rate, Burst uint32 }

func (s *Server) Backoff(attempt uint32) uint32 { return s.TimeoutMs * attempt }
func (s *Server) RetriesLeft() uint32           { return s.Retries }

type Health interface{ RetriesLeft() uint32 }

// Variables, so that the compiler can neither see the inputs nor drop the results.
var (
	erased     any
	value      reflect.Value
	fieldIndex = 4
	fieldName  = "TimeoutMs"
	path       = []int{7, 1, 2, 1}
	number     uint64
	health     Health
)

// Each case has its own loop, which spares it the call of a closure in every turn.
func singleOperation(name string) work {
	server := &Server{7, "gateway", "north", true, 250, 3, 0.5, []Listener{
		{"localhost", 80, Limits{100, 20}}, {"localhost", 443, Limits{100, 40}},
	}}
	pointer, attempt := reflect.ValueOf(server), reflect.ValueOf(uint32(4))
	loop := map[string]work{
		"field/index": func(calls int) any {
			for range calls {
				number = value.Field(fieldIndex).Uint()
			}
			return number
		},
		"field/name": func(calls int) any {
			for range calls {
				number = value.FieldByName(fieldName).Uint()
			}
			return number
		},
		"set/name": func(calls int) any {
			for range calls {
				value.FieldByName(fieldName).SetUint(750)
			}
			return server.TimeoutMs
		},
		"path/prepared": func(calls int) any {
			for range calls {
				at := value
				for _, index := range path {
					if at.Kind() == reflect.Slice {
						at = at.Index(index)
					} else {
						at = at.Field(index)
					}
				}
				number = at.Uint()
			}
			return number
		},
		"call/name": func(calls int) any {
			for range calls {
				number = pointer.MethodByName("Backoff").Call([]reflect.Value{attempt})[0].Uint()
			}
			return number
		},
		"call/prepared": func(calls int) any {
			for range calls {
				number = backoff.Func.Call([]reflect.Value{pointer, attempt})[0].Uint()
			}
			return number
		},
		"cast/interface": func(calls int) any {
			for range calls {
				health = erased.(Health)
			}
			return health.RetriesLeft()
		},
	}[name]
	if loop == nil {
		return nil
	}
	return func(calls int) any {
		erased, value = server, pointer.Elem()
		return loop(calls)
	}
}

var backoff, _ = reflect.TypeFor[*Server]().MethodByName("Backoff")
