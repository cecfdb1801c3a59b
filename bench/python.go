package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

func init() { suites["python"] = benchPython }

// benchPython times the package in python/ on the freshly built command. It needs Polars too.
func benchPython(b *bench) {
	const allowed = 30 // milliseconds
	check(os.Setenv("PYTHONPATH", must(filepath.Abs("python"))))
	check(os.Setenv("OVERFIT_BINARY", b.binary))
	header("Input", "Items x candidates", "Command on a file, ms", "Python call, ms", "Overhead, ms", "In CPU time, ms", "Target")
	for _, size := range [][2]int{{200, 20}, {14_000, 1000}} {
		var forms []struct {
			Form         string
			Call, Engine struct{ Wall, CPU float64 }
		}
		script := filepath.Join("bench", "python_call.py")
		check(json.Unmarshal(run(b.python, script, fmt.Sprint(size[0]), fmt.Sprint(size[1]), b.scratch).output, &forms))
		for _, f := range forms {
			overhead := f.Call.Wall - f.Engine.Wall
			row(f.Form, fmt.Sprintf("%d x %d", size[0], size[1]), figure(f.Engine.Wall), figure(f.Call.Wall),
				fmt.Sprintf("%.1f", overhead), fmt.Sprintf("%.1f", f.Call.CPU-f.Engine.CPU), verdict(fmt.Sprintf("%d ms", allowed), overhead <= allowed))
		}
	}
}
