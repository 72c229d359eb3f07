package doctor

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"goalpost/internal/secret"
)

func TestACheckThatHangsHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		never := make(chan []Finding)
		defer close(never)
		report := Report{Out: &out, Secrets: secret.NewSet("a-long-token"), Timeout: time.Second}
		worst := report.Run(t.Context(),
			Check{"stuck", func(context.Context) []Finding { return <-never }},
			Check{"quick", func(context.Context) []Finding {
				return Doubtful.Says("a-long-token\x1b\nis odd").Remedy("Change a-long-token.").Alone()
			}},
		)
		const want = "warn  quick: [secret] is odd\n      Fix: Change [secret].\n...   waiting for stuck\nFAIL  stuck: no answer within 1s\n"
		if !strings.HasPrefix(out.String(), want) || worst != Unusable || report.Warnings != 1 || report.Failures != 1 {
			t.Errorf("level %d, %+v:\n%s", worst, report, &out)
		}
	})
}
