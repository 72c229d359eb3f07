package config

import (
	"strings"
	"testing"

	"github.com/zalando/go-keyring"
)

func TestTheKeyringGivesBackWhatWasKept(t *testing.T) {
	keyring.MockInit()
	keeper := Keeper{Home: t.TempDir(), Keyring: true}
	draft := Draft{Language: "en", Listen: "127.0.0.1:0", Protocol: "openai", Model: `a "quoted" \ 名前`, Key: APIKey("")}
	if err := keeper.Set("model-api-key", "of-another-home"); err != nil {
		t.Fatal(err)
	}
	if err := draft.Key.Set(" a-key\r\n"); err != nil {
		t.Fatal(err)
	}
	if _, err := draft.Write(keeper, false); err != nil {
		t.Fatal(err)
	}
	c, err := Load(keeper.Home, "")
	if m := c.Models[DefaultModel]; err != nil || m.APIKey != "a-key" || m.Model != draft.Model || draft.Key.Reference != "keyring:model-api-key-2" {
		t.Fatalf("%+v from %s: %v", m, draft.Key.Reference, err)
	}
	if err := keeper.Delete("model-api-key-2"); err != nil {
		t.Fatal(err)
	}
	if err := keeper.Delete("model-api-key-2"); err == nil || !strings.Contains(err.Error(), "there is no secret") {
		t.Errorf("a second delete gives %v", err)
	}
}
