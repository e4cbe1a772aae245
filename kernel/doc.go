// Package kernel is the Jupyter kernel. It joins the protocol (internal/jupyter) to the evaluator of Go cells
// (internal/cell), and gives cells their session and their display. Only the wherefore command uses it.
//
// Read kernel.go first.
//
// # Cells
//
// Unused variables and imports are allowed. A whole program can be pasted into a cell, and its init and main then run once. A
// cell can hold 1 MiB, print 4 MiB and display 64 MiB. A notice says when the rest of its output is dropped. A cell that does
// not read an error stops before the assignment stores anything, so its variables keep their values. The statements before it
// keep their effects. A cell that does not compile changes nothing.
//
// `fmt.Scan`, `bufio.NewScanner(os.Stdin)` and their kin ask the client for a line at a time. Answering `^D` ends the input.
// Where the client takes no questions, as under nbconvert, reading fails the cell. Commands get no input.
//
// For completion, the columns of a chain are known before it has run, but those of a frame that your own function returns are
// not, until it is in a variable. A schema is waited for one second; a large file or a cluster is then read in the background,
// so press the key again. A cell of more than 64 KiB, or a cursor inside more than 100 brackets, gets no help.
//
// # Questions
//
// A pattern can go on over several lines and have comments. A float equals what a table shows for it, and `= NULL` means
// `IS NULL`. The code on a repair's card is a cell to paste, and shows the repaired rows. Where only `%%sql` text has changed,
// it gives each such view its new text. Otherwise it is a Go expression over your variables, and changes none. For an input
// that no variable holds, the kernel declares one, such as `input1`. The card of a dbt model has that model's file, and below
// it a cell that tries the change with `project.With`.
//
// # Views
//
// A name that `%%sql` binds is a view. If `%%sql b` reads `a`, then `b` follows whatever frame `a` holds, as does each view
// that reads `b`. The cell that changes `a`, in SQL or in Go, says `Refreshed b.` Outputs that are already on the page stay as
// they are.
//
//   - If `b` no longer plans, or `a` is no longer a frame, the cell warns, and using `b` is an error until `a` suits it again
//   - If `%%sql a` reads `a`, it reads the `a` from before, which goes on following what it read. Each run adds a step, as with
//     `q := q.Where(...)`.
//   - If `%%sql a` reads a view that reads `a`, it is an error, and nothing changes
//   - If Go assigns another frame to `b`, `b` is a view no more; the views that read `b` follow it
//   - If a `%%sql` cell runs again with the same text and frames, nothing is refreshed
//
// A Go variable keeps its value. After `q := b.Where(...)` or `n, err := b.Count(ctx)`, a change to `b` leaves `q` or `n` out
// of date, along with what is made from it. The cell that changes `b` names them, and each cell that uses one is warned until
// it is assigned again. A variable counts as made from all that its top-level statement reads, also through the cells'
// functions and their parameters. An assignment that may not have run leaves it out of date. A second pointer to a variable,
// and a method called through an interface, are not followed.
//
// # Declaring a name again
//
//   - a variable or function, with the same type: it is assigned, so earlier functions and pointers see the new value
//   - a variable or function with another type, a constant, a type or a generic function: it is a new one; a warning names each
//     function or type that still uses the old one
//   - a method, with the same signature: existing values get the new method
//   - a method that hides one of an embedded field: a warning names each function that still calls the embedded one
//   - a method with another signature, or one of a generic type: an error, unless the cell declares the type again too
//
// The right side sees the earlier name, so `q := q.Where(...)` works. Values of a type that has been declared again keep the
// old type.
//
// # Stopping
//
// An interrupt, a panic in a goroutine, `os.Exit`, `log.Fatal`, unlocking an unlocked mutex, goroutines that collide on a map,
// more than 10,000 nested calls, and running out of memory each fail the running cell. They stop the goroutines of all cells,
// as they would in a program, and leave the variables. Deferred calls still run. A goroutine that panics between cells ends
// alone; the other causes stop them all then too. Either way the error is printed under the last cell.
//
// Cells may hold a third of the machine's or container's memory. `GOMEMLIMIT` sets another limit.
//
// An interrupt ends loops, `time.Sleep`, channel waits and queries. A cell or goroutine that is blocked in other compiled code,
// such as WaitGroup.Wait, is left behind after 0.4 s, and ends when that code returns. The next cell waits for at most those
// 0.4 s.
//
// These still end the kernel:
//
//   - a goroutine that collides on a map with compiled code, other than code that prints it, shows it or encodes it as JSON;
//   - one allocation by compiled code that is larger than memory;
//   - in an added module, `os.Exit`, or a panic of its own code on a goroutine that it has started.
//
// # Differences from compiled Go
//
// Go leaves these open, and cells may differ from compiled Go in them:
//
//   - The wording of run-time errors, and whether a library's message names a cell's type or spells it out.
//   - The format of the built-in `print` and `println`, which here is that of `fmt`.
//   - The order of calls and reads of variables in one expression. Here the calls come first.
//
// # Added modules
//
// A module that `wherefore build` adds sees a cell's type without its name: to it, a `type Celsius float64` is a float64, and
// comes back as one. A value in which an `any` holds a cell's type is passed as a copy. Where such a type reaches the module's
// `any` in another way, as a callback's result or through its variables, the module can keep it, print it and encode it as
// JSON, but sees an empty struct by reflection.
//
// # Clients
//
// The kernel speaks version 5.3 of Jupyter's protocol over `tcp` and `ipc`, and passes `jupyter_kernel_test` with a sample for
// every kernel test. It takes interrupts by signal and by message. History is the last 1,000 cells of this run. A message that
// is badly signed, malformed or a repeat of one of the last 65,536 is dropped, and so is a client that sends more than 64 MiB
// at once.
//
// Jupyter does not encrypt outputs, so the kernel limits who can connect:
//
//   - Under `make lab`, sockets are `ipc`, in a new folder under `/tmp` that is removed a second after JupyterLab ends, for its
//     user and root
//   - Under any other Jupyter, `wherefore check` and the Docker image, sockets are `tcp` on loopback, for its user, root and
//     the owner of the connection file. The kernel looks each connection up in Linux's `/proc/net/tcp`; on a system without
//     that, any user can.
//   - Under a Jupyter with `--KernelManager.transport=ipc`, sockets are files of mode 0600, for its user and root
//   - Under a Jupyter with another `--KernelManager.ip`, sockets are `tcp` on that address, for whoever can reach it
//
// The folder of `make lab` is its runtime folder. Put it in JUPYTER_RUNTIME_DIR for `jupyter console --existing`.
//
// # How cells run
//
// A cell is split, checked by `go/types`, rewritten and then run by the yaegi interpreter. No toolchain is needed at run time.
// yaegi alone gets much ordinary Go wrong, so the rewrites leave it only arithmetic, indexing and jumps, and compiled support
// code does the rest. What is declared again gives its memory back, and only each cell's text and positions stay.
package kernel
