package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"goalpost/agents"
	"goalpost/agents/handbook"
	"goalpost/dispatch/folders"
	"goalpost/internal/config"
	"goalpost/internal/filelock"
	"goalpost/internal/i18n"
	"goalpost/internal/vault"
	"goalpost/store"
	"goalpost/store/blobs"
)

// vault returns one of the home's. Its files go through the store if other nodes may need them.
func (s setup) vault(ctx context.Context, name string) *vault.Vault {
	return vault.New(filepath.Join(s.home, name)).Mirrored(blobs.Shelf{Patience: ctx, Store: s.db, Name: name}, s.fleet != nil)
}

// checkMounted refuses a home with no agent at all, if others have worked on the store. It would
// route messages to a new assistant.
func (s setup) checkMounted(ctx context.Context) error {
	if s.fleet == nil {
		return nil
	}
	register, err := folders.Registered(ctx, s.fleet)
	if err != nil {
		return err
	}
	for _, agent := range s.settings.Agents {
		if _, err := os.Stat(agent.Folder); err == nil {
			return nil
		}
	}
	if known := slices.DeleteFunc(register.Known(), func(id agents.ID) bool { return id == config.DefaultAgent }); len(known) > 0 {
		return fmt.Errorf("%s has no agent, but the other nodes have %q. Mount their storage there, or give each a folder with its agent.toml", filepath.Join(s.home, "agents"), known)
	}
	return nil
}

// foldersLacking returns the agents whose folders are on other nodes, and not in this home.
func (s setup) foldersLacking(ctx context.Context) ([]agents.ID, error) {
	if s.fleet == nil {
		return nil, nil
	}
	return lackingIn(ctx, s.home, s.fleet)
}

func lackingIn(ctx context.Context, home string, db store.Store) ([]agents.ID, error) {
	register, err := folders.Registered(ctx, db)
	return slices.DeleteFunc(register.Known(), func(id agents.ID) bool { return register.Marked(id, folderOf(home, id)) }), err
}

// adopt makes an agent's folder in this home the one in which it works.
func (s setup) adopt(ctx context.Context, id agents.ID) (folder string, err error) {
	folder = folderOf(s.home, id)
	if _, err = os.Stat(folder); err != nil || !filepath.IsLocal(string(id)) || filepath.Base(string(id)) != string(id) {
		return "", i18n.Error(i18n.AgentGone, id)
	}
	if s.fleet != nil {
		err = folders.Adopt(ctx, s.fleet, id, folder)
	}
	return folder, err
}

// lockOf returns the lock that the nodes share for changes in an agent's folder.
func (s setup) lockOf(a config.Agent) filelock.Path {
	if s.fleet == nil {
		return ""
	}
	return filelock.Path(filepath.Join(a.Folder, ".lock"))
}

func folderOf(home string, id agents.ID) string {
	return handbook.InAnyCase(filepath.Join(home, "agents"), string(id))
}
