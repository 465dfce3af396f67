package main

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"sidecrawl": main}) }

// TestScripts runs testdata/script. Besides testscript's own commands, a script has:
//
//	exits CODE PROGRAM ARG...  exec, and require that exit code
//	demo DIR                   copy a finished demo crawl to DIR, with its release in DIR/mirror
//	simweb DIR                 serve the demo's web until the script ends, and write DIR/crawl.toml
//	site HOST DIR              add to that web a host that serves the files in DIR
//	requests                   print the URLs which that web has been asked for
//	gunzip FILE                print a gzip file
//	waitfor GLOB               wait until a background command has made such a file
//
// After simweb, $NETWORK holds the lines of a [network] table that leads to it, and
// "expand FILE" replaces variables in a file. The condition [shared] tells whether the
// third-party data is at $SHARED. $ROOT is the module.
func TestScripts(t *testing.T) {
	params := scriptParams(t)
	params.Dir = filepath.Join("testdata", "script")
	testscript.Run(t, params)
}

type webKey struct{}

func scriptParams(t *testing.T) testscript.Params {
	root, demoDir := testkit.Root(t), filepath.Join(t.TempDir(), "demo")
	shared := filepath.Join(root, "..", "shared", "data")
	makeDemo := sync.OnceValue(func() error {
		command := exec.CommandContext(context.WithoutCancel(t.Context()), "sidecrawl", "demo", "--out", demoDir)
		command.Env = append(os.Environ(), "SIDECRAWL_CACHE="+demoDir+"-cache")
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("demo: %w\n%s", err, output)
		}
		return nil
	})
	return testscript.Params{
		Setup: func(env *testscript.Env) error {
			web := simweb.New()
			env.Defer(web.Close)
			env.Values[webKey{}] = web
			env.Setenv("SIDECRAWL_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("SIDECRAWL_MIRROR", filepath.Join(env.WorkDir, "no-mirror")) // a folder, so "latest" stays on this machine
			env.Setenv("SHARED", shared)
			env.Setenv("ROOT", root)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "shared" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			_, err := os.Stat(shared)
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits,
			"demo": scriptCommand(1, func(ts *testscript.TestScript, args []string) {
				ts.Check(makeDemo())
				ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(demoDir)))
			}),
			"simweb":   scriptCommand(1, scriptSimweb),
			"site":     scriptCommand(2, scriptSite),
			"requests": scriptCommand(0, scriptRequests),
			"expand":   scriptCommand(1, scriptExpand),
			"gunzip":   scriptCommand(1, scriptGunzip),
			"waitfor":  scriptCommand(1, scriptWaitFor),
		},
	}
}

func scriptCommand(arity int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) != arity {
			ts.Fatalf("this command takes %d arguments and no !", arity)
		}
		run(ts, args)
	}
}

func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func webOf(ts *testscript.TestScript) *simweb.Web { return ts.Value(webKey{}).(*simweb.Web) }

func scriptSimweb(ts *testscript.TestScript, args []string) {
	dir := ts.MkAbs(args[0])
	path, err := webOf(ts).StartDemo(context.Background(), dir)
	ts.Check(err)
	_, network, _ := strings.Cut(ts.ReadFile(path), "\n[network]\n")
	ts.Setenv("NETWORK", strings.Replace(network, `ca_file = "`, `ca_file = "`+filepath.ToSlash(dir)+"/", 1))
}

func scriptSite(ts *testscript.TestScript, args []string) {
	webOf(ts).Add(args[0], simweb.Site{Handler: http.FileServer(http.Dir(ts.MkAbs(args[1])))})
}

func scriptRequests(ts *testscript.TestScript, _ []string) {
	out := ts.Stdout()
	for _, r := range webOf(ts).Requests() {
		fmt.Fprintln(out, r.URL)
	}
}

func scriptExpand(ts *testscript.TestScript, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o666))
}

func scriptGunzip(ts *testscript.TestScript, args []string) {
	text, err := gzip.NewReader(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	_, err = io.Copy(ts.Stdout(), text)
	ts.Check(err)
}

func scriptWaitFor(ts *testscript.TestScript, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if found, _ := filepath.Glob(ts.MkAbs(args[0])); len(found) > 0 {
			return
		}
	}
	ts.Fatalf("%s did not appear", args[0])
}
