package check

// This file parses a cell. Go has no grammar that mixes imports, functions and statements, so the cell is parsed three
// times, each time with the other two kinds blanked out. Every token keeps its line and column.

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

type part int

const (
	statementPart part = iota // with const, type and var, which Go allows among statements
	importPart
	funcPart
	packagePart // a pasted package clause, which is dropped
)

// syntax is a parsed cell.
type syntax struct {
	imports []*ast.ImportSpec
	funcs   []*ast.FuncDecl
	decls   []*ast.GenDecl // const and type
	stmts   []ast.Stmt
}

type lexeme struct {
	offset int
	token  token.Token
	depth  int // of brackets, outside this token
}

func (s *Scope) split(src *Source) (*syntax, error) {
	parts, err := partition(src)
	if err != nil {
		return nil, err
	}
	var files [packagePart]*ast.File
	for p := range files {
		if files[p] = new(ast.File); part(p) != statementPart && !slices.Contains(parts, part(p)) {
			continue
		}
		if files[p], err = s.parse(src, parts, part(p)); err != nil {
			return nil, err
		}
	}
	cell := &syntax{imports: files[importPart].Imports}
	for _, decl := range files[funcPart].Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok { // a draft can have others
			cell.funcs = append(cell.funcs, decl)
		}
	}
	for _, stmt := range files[statementPart].Decls[0].(*ast.FuncDecl).Body.List {
		if decl, ok := stmt.(*ast.DeclStmt); ok {
			gen := decl.Decl.(*ast.GenDecl)
			if gen.Tok != token.VAR {
				cell.decls = append(cell.decls, gen)
				continue
			}
			for _, spec := range gen.Specs {
				one := &ast.GenDecl{TokPos: spec.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}
				cell.stmts = append(cell.stmts, &ast.DeclStmt{Decl: one})
			}
			continue
		}
		cell.stmts = append(cell.stmts, stmt)
	}
	return cell, nil
}

// partition says which part each byte of a cell belongs to.
func partition(src *Source) ([]part, error) {
	lexemes, err := scan(src)
	if err != nil && !src.draft {
		return nil, err
	}
	parts := make([]part, len(src.Text))
	for len(lexemes) > 0 {
		n := 0
		for n < len(lexemes) && (lexemes[n].token != token.SEMICOLON || lexemes[n].depth > 0) {
			n++
		}
		end := len(parts)
		if n < len(lexemes) && lexemes[n].offset < end {
			if end = lexemes[n].offset; src.Text[end] == ';' {
				end++
			}
		}
		if n > 0 {
			p := classify(lexemes[:n])
			for i := lexemes[0].offset; i < end; i++ {
				parts[i] = p
			}
		}
		lexemes = lexemes[min(n+1, len(lexemes)):]
	}
	return parts, nil
}

func scan(src *Source) (lexemes []lexeme, err error) {
	file := token.NewFileSet().AddFile("", -1, len(src.Text))
	fail := func(offset int, message string) {
		if at := file.PositionFor(file.Pos(offset), false); err == nil {
			err = Errors{{Place{src, at.Line, at.Column}, message}}
		}
	}
	var s scanner.Scanner
	s.Init(file, []byte(src.Text), func(at token.Position, message string) { fail(at.Offset, message) }, 0)
	var open []lexeme
	for {
		pos, tok, _ := s.Scan()
		l := lexeme{file.Offset(pos), tok, len(open)}
		switch tok {
		case token.EOF:
			if len(open) > 0 {
				last := open[len(open)-1]
				fail(last.offset, "this "+last.token.String()+" is never closed")
			}
			return lexemes, err
		case token.REM:
			if len(lexemes) == 0 || lexemes[len(lexemes)-1].token == token.SEMICOLON {
				fail(l.offset, "a % command must come before the Go code of its cell")
			}
		case token.LPAREN, token.LBRACK, token.LBRACE:
			open = append(open, l)
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if len(open) == 0 {
				fail(l.offset, "this "+tok.String()+" closes nothing")
				return nil, err
			}
			open = open[:len(open)-1]
			l.depth--
		}
		lexemes = append(lexemes, l)
	}
}

func classify(lexemes []lexeme) part {
	var outer []token.Token
	for _, l := range lexemes {
		if l.depth == 0 && len(outer) < 5 {
			outer = append(outer, l.token)
		}
	}
	outer = append(outer, make([]token.Token, 5)...)
	switch {
	case outer[0] == token.IMPORT:
		return importPart
	case outer[0] == token.PACKAGE && len(lexemes) == 2:
		return packagePart
	case outer[0] == token.FUNC && outer[1] == token.IDENT:
		return funcPart
	case outer[0] == token.FUNC && outer[3] == token.IDENT && outer[4] == token.LPAREN: // func (r T) Name(
		return funcPart
	}
	return statementPart
}

// parse parses one part of a cell, below one line of its own making.
func (s *Scope) parse(src *Source, parts []part, keep part) (*ast.File, error) {
	text := []byte(src.Text)
	for i, p := range parts {
		if p != keep && text[i] != '\n' {
			text[i] = ' '
		}
	}
	whole := "package main\n" + string(text)
	if keep == statementPart {
		whole = "package main; func _() {\n" + string(text) + "\n}"
	}
	base := token.Pos(s.fset.Base())
	mode := parser.SkipObjectResolution
	if src.draft {
		mode |= parser.AllErrors // or the parser gives up after ten
	}
	file, err := parser.ParseFile(s.fset, "", whole, mode)
	s.sources.Store(s.fset.File(base), src)
	src.files = append(src.files, s.fset.File(base))
	if src.draft && (keep != statementPart || len(file.Decls) > 0) {
		return file, nil
	}
	if list := (scanner.ErrorList{}); errors.As(err, &list) {
		message := list[0].Msg
		if list[0].Pos.Offset >= len(whole)-1 {
			message = strings.Replace(message, "'}'", "the end of the cell", 1)
		}
		return nil, s.Errorf(base+token.Pos(list[0].Pos.Offset), "%s", message)
	}
	return file, err
}
