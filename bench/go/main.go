// Go's worker. It speaks with the driver as src/lib.rs describes.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"math/rand"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A work does its job so many times, and returns the last result.
type work func(calls int) any

type timedCase struct {
	work         work
	callsInBatch int
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func jsonWork[T any](job, name string) work {
	input := must(os.ReadFile(filepath.Join(os.Args[1], name+".json")))
	decode := func(calls int) any {
		var value *T
		for range calls {
			value = new(T)
			must(value, json.Unmarshal(input, value))
		}
		return value
	}
	switch job {
	case "decode", "untyped":
		return decode
	case "encode":
		value := decode(1)
		return func(calls int) any {
			var output json.RawMessage
			for range calls {
				output = must(json.Marshal(value))
			}
			return output
		}
	}
	return nil
}

func find(name string) work {
	job, subject, _ := strings.Cut(name, "/")
	switch {
	case job == "untyped":
		return jsonWork[any](job, subject)
	case subject == "twitter":
		return jsonWork[Search](job, subject)
	case subject == "citm":
		return jsonWork[Catalog](job, subject)
	case subject == "canada":
		return jsonWork[FeatureCollection](job, subject)
	case subject == "message":
		return jsonWork[Message](job, subject)
	}
	return singleOperation(name)
}

func (c *timedCase) time(calls int) time.Duration {
	start := time.Now()
	c.work(calls)
	return time.Since(start)
}

// warm follows Case::warm in src/case.rs.
func (c *timedCase) warm() float64 {
	start, batches, best := time.Now(), 0, time.Duration(math.MaxInt64)
	for batches == 0 || time.Since(start) < 2*time.Millisecond ||
		batches < 3 && time.Since(start) < 40*time.Millisecond {
		took := c.time(c.callsInBatch)
		batches, best = batches+1, min(best, took)
		if took < 50*time.Microsecond {
			c.callsInBatch *= 2
			batches, best = 0, math.MaxInt64
		}
	}
	return float64(best) / float64(c.callsInBatch)
}

// otherWork sweeps as much memory as the Rust workers do. Its branches are fewer, which favours Go.
func otherWork(memory []byte) {
	for at := 0; at < len(memory); at += 64 {
		memory[at]++
	}
	slices.Sort(rand.Perm(8000))
}

func main() {
	cases, memory := map[string]*timedCase{}, make([]byte, 64<<20)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		request, name, _ := strings.Cut(lines.Text(), " ")
		if cases[name] == nil {
			cases[name] = &timedCase{find(name), 1}
		}
		c := cases[name]
		var reply any
		switch {
		case c.work == nil:
			reply = "absent"
		case request == "answer":
			reply = string(must(json.Marshal(c.work(1))))
		case request == "warm":
			reply = c.warm()
		case request == "cold":
			otherWork(memory)
			time.Since(time.Now())
			reply = c.time(1).Nanoseconds()
		default:
			panic("unknown request " + request)
		}
		// A collection in the background would run during another library's turn.
		runtime.GC()
		fmt.Println(reply)
	}
}
