package library

// This file serves the documentation of the importable packages, which is generated since there may be no toolchain.

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"encoding/json"
	"io/fs"
	"sync"
)

var (
	//go:embed product_docs_gen.json
	productDocs []byte
	// standardDocs has a JSON file for each package, so that a look-up unpacks only one.
	//go:embed standard_docs_gen.zip
	standardDocs []byte
)

// Doc is a declaration as its source has it, with its comment.
type Doc struct{ Decl, Text string }

var ownDocs = sync.OnceValue(func() (byPath map[string]map[string]Doc) {
	_ = json.Unmarshal(productDocs, &byPath) // a test reads every package
	return byPath
})

// Docs returns the documentation of a package by name: "" for the package itself, "Name" or "Type.Member". The path
// "builtin" has the predeclared names. There is none for an unknown path.
func Docs(path string) (docs map[string]Doc) {
	if docs, ok := ownDocs()[path]; ok {
		return docs
	}
	if text, ok := added.docs[path]; ok {
		_ = json.Unmarshal([]byte(text), &docs) // the generator has marshalled it
		return docs
	}
	archive, err := zip.NewReader(bytes.NewReader(standardDocs), int64(len(standardDocs)))
	if err != nil {
		return nil
	}
	text, err := fs.ReadFile(archive, path+".json")
	if err != nil || json.Unmarshal(text, &docs) != nil {
		return nil
	}
	return docs
}
