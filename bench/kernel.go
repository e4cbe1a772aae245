package main

import "github.com/wherefore-kernel/wherefore/bench/internal/measure"

var kernelTrials []measure.Trial
