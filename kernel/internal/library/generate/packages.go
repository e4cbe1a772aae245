package main

const modulePath = "github.com/wherefore-kernel/wherefore"

// product lists the folders of this module that cells have imported from the start. To add one, add its line and run
// `go generate ./...`.
var product = []string{
	"cluster",
	"display",
	"engine",
	"engine/dbt",
	"engine/whatif",
	"engine/why",
	"engine/whynot",
}

func productPaths() (paths []string) {
	for _, folder := range product {
		paths = append(paths, modulePath+"/"+folder)
	}
	return paths
}

// generic lists the packages in ../source.
var generic = []string{"cmp", "iter", "maps", "slices"}

// standard lists the compiled packages that cells can import, nearly all of the standard library.
var standard = []string{
	"archive/tar", "archive/zip", "bufio", "bytes", "compress/bzip2", "compress/gzip", "container/heap",
	"container/list", "container/ring", "context", "crypto/hmac", "crypto/md5", "crypto/rand", "crypto/sha1",
	"crypto/sha256", "crypto/sha512", "encoding", "encoding/base32", "encoding/base64", "encoding/binary",
	"encoding/csv", "encoding/hex", "encoding/json", "encoding/xml", "errors", "fmt", "hash", "hash/crc32", "hash/fnv",
	"html", "io", "io/fs", "log", "math", "math/big", "math/bits", "math/cmplx", "math/rand", "math/rand/v2",
	"net/http", "net/netip", "net/url", "os", "os/exec", "path", "path/filepath", "reflect", "regexp", "runtime",
	"sort", "strconv", "strings", "sync", "sync/atomic", "text/tabwriter", "text/template", "time", "unicode",
	"unicode/utf16", "unicode/utf8",
	// Pictures, which package display shows.
	"image", "image/color", "image/png",
	"gonum.org/v1/plot", "gonum.org/v1/plot/plotter", "gonum.org/v1/plot/plotutil", "gonum.org/v1/plot/vg",
	"gonum.org/v1/plot/vg/draw",
}

// withheld are names whose meaning depends on the call stack, which under an interpreter is not the cell's.
var withheld = map[string]bool{
	"runtime.Caller": true, "runtime.Callers": true, "runtime.Goexit": true, "runtime.Stack": true,
}
