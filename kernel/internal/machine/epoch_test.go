package machine

import (
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestACellWaitsForTheGoroutinesOfTheLastStop(t *testing.T) {
	starts := map[string]func(m *Machine, work func()){
		"a go statement": func(m *Machine, work func()) { m.Go(work) },
		"a call from compiled code": func(m *Machine, work func()) {
			var call func()
			Closure(&Function{Machine: m, Body: reflect.ValueOf(func(f *Frame) { work(); f.Returned = true })}, &call)
			go call()
		},
	}
	for name, start := range starts {
		for _, c := range []struct{ stuck, pause, wait time.Duration }{
			{stuck: abandonAfter / 4, wait: abandonAfter / 4},
			{stuck: time.Hour, wait: abandonAfter},
			{stuck: time.Hour, pause: abandonAfter, wait: 0},
		} {
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					m := New(nil, nil, func(*Panic) {})
					start(m, func() { time.Sleep(c.stuck) })
					synctest.Wait()
					m.Stop()
					time.Sleep(c.pause)

					asked := time.Now() // on synctest's clock
					var waited time.Duration
					require.Nil(t, m.Run(t.Context(), func() {}, func() { waited = time.Since(asked) }))
					require.InDelta(t, c.wait, waited, float64(time.Millisecond))
					m.Stop()
					time.Sleep(c.stuck)
				})
			})
		}
	}
}
