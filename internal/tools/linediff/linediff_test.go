package linediff

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPatchTurnsOneTextIntoTheOther(t *testing.T) {
	if _, err := exec.LookPath("patch"); err != nil {
		t.Skip("patch is not installed")
	}
	r := rand.New(rand.NewPCG(1, 2))
	name := filepath.Join(t.TempDir(), "f")
	for range 200 {
		var before, after string
		for range r.IntN(300) >> r.IntN(8) {
			line := fmt.Sprintln(r.IntN(1 << r.IntN(12)))
			if r.IntN(8) > 0 {
				before += line
			}
			if r.IntN(8) > 0 {
				after += line
			}
		}
		before, after = before+"end"[:3*r.IntN(2)], after+"end"[:3*r.IntN(2)]
		if err := os.WriteFile(name, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		diff := Of(before, after).Unified("f", "f")
		patch := exec.CommandContext(t.Context(), "patch", "--fuzz=0", "--force", name)
		patch.Stdin = strings.NewReader(diff)
		said, err := patch.CombinedOutput()
		if got, _ := os.ReadFile(name); err != nil || string(got) != after || strings.Contains(string(said), "offset") {
			t.Fatalf("%q to %q:\n%s\ngave %q: %s", before, after, diff, got, said)
		}
	}
}

func TestManyScatteredChangesStaySmall(t *testing.T) {
	var before strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&before, "line %d\n}\n", i)
	}
	d := Of(before.String(), strings.ReplaceAll(before.String(), "00\n", "00!\n"))
	for _, c := range d.Changes {
		if c.End-c.Start != 1 || c.ReplEnd-c.ReplStart != 1 {
			t.Fatalf("one line changed, not %+v", c)
		}
	}
	if len(d.Changes) != 199 {
		t.Errorf("%d changes", len(d.Changes))
	}
}
