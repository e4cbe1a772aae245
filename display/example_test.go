package display_test

import (
	"github.com/wherefore-kernel/wherefore/display"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func ExampleShow() {
	display.Show(whynot.Pattern(`{name: "Jay", ..city: ?}`))
	// Output:
	// row
	// ├─ name: "Jay"
	// └─ ..city: ?
}
