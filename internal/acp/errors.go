package acp

import (
	"cmp"
	"errors"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"goalpost/internal/child"
	"goalpost/internal/i18n"
	"goalpost/internal/text"
)

// The codes of JSON-RPC errors that are told apart.
const (
	codeAuthRequired = -32000
	codeInternal     = -32603
	codeCancelled    = -32800
)

// maxLastOutput is how many characters of its last output an error quotes.
const maxLastOutput = 600

// errGone means that the agent can no longer be heard or spoken to.
var errGone = errors.New("the agent is gone")

// silence is a failure that only the agent's own output may account for.
type silence struct{ error }

// unanswered reports whether err may be the SDK's own word for a request that got no answer.
func unanswered(err error) bool {
	failure, ok := errors.AsType[*sdk.RequestError](err)
	return ok && (failure.Code == codeInternal || failure.Code == codeCancelled)
}

// explain puts the error of a turn in words for people.
func (t *turn) explain(err error, exit child.Result) error {
	if errors.Is(err, errGone) {
		err = silence{i18n.Error(i18n.ACPExited, exit.Code)}
	}
	if silent, ok := errors.AsType[silence](err); ok {
		if last := text.Printable(cmp.Or(strings.TrimSpace(exit.Stderr), t.stray)); last != "" {
			return i18n.Error(i18n.ACPLastOutput, silent.error, text.Abridge(last, maxLastOutput))
		}
		return silent.error
	}
	failure, ok := errors.AsType[*sdk.RequestError](err)
	if !ok {
		return err
	}
	detail := t.Secrets.Cause(failure.Message + " " + t.record.plain(decode(failure.Data)))
	if failure.Code != codeAuthRequired {
		return i18n.Error(i18n.ACPFailed, detail)
	}
	var methods []string
	for _, login := range t.logins {
		if login.Agent != nil { // the other kind is only for a client that has a terminal
			methods = append(methods, login.Agent.Name)
		}
	}
	if err = i18n.Error(i18n.ACPNeedsLogin, detail); methods != nil {
		return i18n.Error(i18n.ACPLoginMethods, err, t.Secrets.Cause(strings.Join(methods, ", ")))
	}
	return err
}
