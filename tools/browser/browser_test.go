// Package browser tests the report page in headless Chromium. It is a module of
// its own, so that users of overfit never download the driver.
package browser

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// browser is the context of the one Chromium that every test opens its tabs in.
var browser context.Context

func TestMain(m *testing.M) {
	if err := runTests(m); err != nil {
		log.Fatal(err)
	}
}

// runTests builds the command, puts it first on PATH and starts Chromium.
func runTests(m *testing.M) error {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		return fmt.Errorf("%w: install Chromium", err)
	}
	bin, err := os.MkdirTemp("", "overfit-browser")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	if out, err := exec.Command("go", "build", "-C", "../..", "-o", bin, "./cmd/overfit").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // Chromium will not start as root with its sandbox
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	browser, _ = chromedp.NewContext(allocator)
	defer chromedp.Cancel(browser)
	if err := chromedp.Do(browser); err != nil {
		return err
	}
	m.Run()
	return nil
}

// run runs a program in a folder.
func run(t *testing.T, folder, program string, args ...string) {
	t.Helper()
	command := exec.Command(program, args...)
	command.Dir = folder
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

// makePage runs the command in a folder, and returns the path of its page.
func makePage(t *testing.T, folder string, args ...string) string {
	t.Helper()
	run(t, folder, "overfit", append(args, "--html", "page.html")...)
	return filepath.Join(folder, "page.html")
}

// A tab fails its test if the page logs anything, opens a dialog, or asks for
// anything but itself.
type tab struct {
	*testing.T
	ctx     context.Context
	address string
}

func newTab(t *testing.T, path string) tab {
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, stopTimer := context.WithTimeout(ctx, 2*time.Minute)
	b := tab{t, ctx, (&url.URL{Scheme: "file", Path: path}).String()}
	var lock sync.Mutex
	var faults []string
	loads := 0
	b.check(chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if event.Request.URL == b.address {
				loads++
			} else {
				faults = append(faults, "a request for "+event.Request.URL)
			}
		case *cdplog.EventEntryAdded:
			faults = append(faults, "the log has: "+event.Entry.Text)
		case *runtime.EventExceptionThrown:
			faults = append(faults, "an exception: "+event.ExceptionDetails.Exception.Description)
		case *runtime.EventConsoleAPICalled, *page.EventJavascriptDialogOpening:
			faults = append(faults, fmt.Sprintf("%T", event))
		}
	}))
	t.Cleanup(func() {
		closeTab()
		stopTimer()
		lock.Lock()
		defer lock.Unlock()
		if faults != nil || loads == 0 {
			t.Errorf("%d loads of the page were seen, and these faults: %q", loads, faults)
		}
	})
	return b
}

func open(t *testing.T, path string) tab {
	b := newTab(t, path)
	b.do(chromedp.Navigate(b.address))
	return b
}

func (b tab) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	b.check(err)
	return value
}

// texts returns the text of each element that a selector finds.
func (b tab) texts(selector string) []string {
	b.Helper()
	return evaluate[[]string](b, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector))
}
