package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/overfit/overfit/matrix"
)

func init() {
	suites["reports"] = benchReports
	suites["scale"] = benchScale
}

// residentPeak returns the most bytes that a running process has had resident,
// or 0 where the system does not tell.
func residentPeak(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes << 10
}

// watch runs the command once, and samples its memory. The figure that the
// system keeps for a finished child would include this process's own.
func (b *bench) watch(args ...string) (wall time.Duration, memory int64) {
	command := exec.Command(b.binary, args...)
	var errors strings.Builder
	command.Stderr = &errors
	start := time.Now()
	check(command.Start())
	done := make(chan error)
	go func() { done <- command.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				log.Panicf("%s: %v\n%s", command, err, &errors)
			}
			return time.Since(start), memory
		case <-time.After(5 * time.Millisecond):
			memory = max(memory, residentPeak(command.Process.Pid))
		}
	}
}

func (b *bench) timeCommand(args ...string) time.Duration {
	return fastest(5, func() { run(b.binary, args...) })
}

func seconds(d time.Duration) string { return figure(d.Seconds()) + " s" }

// benchReports times whole processes.
func benchReports(b *bench) {
	header("Job", "Measured", "Target")
	row("`--version`", seconds(b.timeCommand("--version")), "")
	row("`demo`", seconds(b.timeCommand("demo")), "")
	_, short := b.watch("demo", "--splits", "1e6")
	_, long := b.watch("demo", "--splits", "3e7")
	row("Memory of `demo` at 1e6 and 3e7 splits", megabytes(short)+", "+megabytes(long), verdict("no growth", long < short*11/10))

	chain := filepath.Join(b.scratch, "chain.csv")
	check(os.WriteFile(chain, run(b.binary, "family", "chain", "--items", "200", "--base", "20", "--lengths", "100", "--table").output, 0o666))
	b.timeRareEvent("the paper's chain", chain, "0.39")
	if len(b.realTables()) == 0 {
		return
	}
	swebench := filepath.Join(b.data, "matrices", "swebench_verified.csv")
	b.timeRareEvent("swebench_verified", swebench, "0.275")
	usual := b.timeCommand("analyze", swebench)
	row("`analyze` of swebench_verified", seconds(usual), verdict("0.2 s", usual < 200*time.Millisecond))
	row("The same with `--baseline`, `--curves` and `--html`",
		seconds(b.timeCommand("analyze", swebench, "--baseline", "20240402_rag_gpt4", "--curves", "--html", filepath.Join(b.scratch, "page.html"))), "")
	var slowest time.Duration
	for _, path := range b.realTables() {
		slowest = max(slowest, b.timeCommand("analyze", path))
	}
	row("`analyze` of the slowest real table", seconds(slowest), verdict("0.1 s", slowest < 100*time.Millisecond))

	graded := loadTable(filepath.Join(b.data, "long", "livecodebench.jsonl"))
	fractional, _ := shape{table: graded, trainShare: 0.5}.perSplit(1)
	whole, _ := shape{table: must(graded.Threshold(0.5)), trainShare: 0.5}.perSplit(1)
	ratio := fractional[0] / whole[0]
	row("A split of livecodebench, graded over 0/1", figure(ratio)+"x", verdict("5x", ratio <= 5))
}

func (b *bench) timeRareEvent(name, path, eps string) {
	args := []string{"bounds", path, "--method", "montecarlo", "--eps", eps, "--json"}
	var result struct {
		Overfitting []struct {
			Q struct{ Value, Stderr float64 }
		}
	}
	check(json.Unmarshal(run(b.binary, args...).output, &result))
	q, took := result.Overfitting[0].Q, b.timeCommand(args...)
	row(fmt.Sprintf("`bounds` of %s at Q = %.1e", name, q.Value), fmt.Sprintf("%s, error %.1f%%", seconds(took), 100*q.Stderr/q.Value),
		verdict("5% in 1 s", q.Stderr <= 0.05*q.Value && took < time.Second))
}

// benchScale runs whole commands on CSV files of incompressible tables.
func benchScale(b *bench) {
	commands := [][]string{{"analyze"}, {"analyze", "--curves", "--baseline", "c0"}, {"bounds"}, {"graph"}, {"convert"}}
	measure := func(items, candidates int) (times []time.Duration) {
		path := b.scratchCSV(must(matrix.New(incompressible(items, candidates))))
		cells := []string{fmt.Sprintf("%d x %d", items, candidates)}
		for _, command := range commands {
			wall, memory := b.watch(append(command[:len(command):len(command)], path)...)
			times, cells = append(times, wall), append(cells, seconds(wall)+", "+megabytes(memory))
		}
		row(cells...)
		return times
	}
	titles := []string{"Items x candidates"}
	for _, command := range commands {
		titles = append(titles, "`"+strings.Join(command, " ")+"`")
	}
	header(titles...)
	growth := 0.0
	for _, sizes := range [][4]int{{100_000, 100, 1_000_000, 100}, {200, 10_000, 200, 100_000}, {100_000, 200, 100_000, 2000}} {
		small, large := measure(sizes[0], sizes[1]), measure(sizes[2], sizes[3])
		for i := range small {
			growth = max(growth, float64(large[i])/float64(small[i]))
		}
	}
	wall, memory := b.watch("analyze", b.scratchCSV(must(matrix.New(incompressible(1_000_000, 1000)))))
	header("Figure", "Measured", "Target")
	row("Greatest cost of ten times the items or candidates", figure(growth)+"x", verdict("12x", growth <= 12))
	row("`analyze` of 1,000,000 x 1,000", seconds(wall)+", "+megabytes(memory), verdict("60 s and 1 GB", wall < time.Minute && memory < 1e9))
}
