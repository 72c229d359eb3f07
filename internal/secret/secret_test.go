package secret

import (
	"strings"
	"testing"

	"github.com/rs/zerolog"
)

func TestASecretThatJSONEscapesIsMaskedInTheLog(t *testing.T) {
	for _, value := range []string{`pass"word-1`, `pass\word-2`, "a key of\ntwo lines"} {
		var out strings.Builder
		log := zerolog.New(NewSet(value).Writer(&out))
		log.Log().Msg("refused " + value)
		if got := out.String(); got != `{"message":"refused [secret]"}`+"\n" {
			t.Errorf("%q was logged as %s", value, got)
		}
	}
}

func TestASecretIsMaskedAsGoMarshalsIt(t *testing.T) {
	if got := NewSet("salt&pepper").Hide(`{"key":"salt\u0026pepper"}`); got != `{"key":"[secret]"}` {
		t.Error(got)
	}
}
