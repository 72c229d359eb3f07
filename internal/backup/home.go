package backup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goalpost/internal/durable"
)

// unfinished marks a home that is being restored. A folder beside the home, renamed at the
// end, would not do: the home is often a mounted volume.
const unfinished = "RESTORE-UNFINISHED"

// CheckWhole fails for a home whose restore is under way, or was killed.
func CheckWhole(home string) error {
	if _, err := os.Lstat(filepath.Join(home, unfinished)); err == nil {
		return fmt.Errorf("a restore into %s has not finished. If none is running, empty that folder and restore again", home)
	}
	return nil
}

// fillHome runs fill in an empty home, and leaves it empty if that fails.
func fillHome(home string, fill func(*os.Root) error) error {
	if err := makeFolder(home); err != nil {
		return err
	}
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := claim(root); err != nil {
		return err
	}
	// The old home may have shielded files that all can read. A volume that is another user's keeps its mode.
	_ = root.Chmod(".", 0o700)
	if err = durable.SyncDir(root.Open, "."); err == nil {
		err = fill(root)
	}
	if err != nil {
		if stuck := empty(root); stuck != nil {
			return errors.Join(err, stuck) // and the mark stays
		}
	}
	// The mark may go only once all else is on disk.
	if unsynced := durable.SyncDir(root.Open, "."); unsynced != nil {
		return errors.Join(err, unsynced)
	}
	return errors.Join(err, root.Remove(unfinished), durable.SyncDir(root.Open, "."))
}

// makeFolder is os.MkdirAll, and puts the new names on disk.
func makeFolder(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || parent == path {
		return err
	}
	return cmp.Or(makeFolder(parent), os.Mkdir(path, 0o700), durable.SyncDir(os.Open, parent))
}

// claim marks an empty home.
func claim(home *os.Root) error {
	if err := CheckWhole(home.Name()); err != nil {
		return err
	}
	if err := checkVacant(home); err != nil {
		return err
	}
	mark, err := home.OpenFile(unfinished, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	// Again, since a gateway may have started before there was a mark to stop it.
	if err := errors.Join(mark.Close(), checkVacant(home)); err != nil {
		return errors.Join(err, home.Remove(unfinished))
	}
	return nil
}

func checkVacant(home *os.Root) error {
	names, err := occupants(home)
	if len(names) > 0 {
		return fmt.Errorf("%s already has data, such as %s. Set GATEWAY_HOME to a new folder, or move this one aside", home.Name(), strings.Join(names[:min(3, len(names))], ", "))
	}
	return err
}

func empty(home *os.Root) error {
	names, err := occupants(home)
	for _, name := range names {
		err = errors.Join(err, home.RemoveAll(name))
	}
	return err
}

// lostAndFound is in every new ext4 volume, and only root can read it.
const lostAndFound = "lost+found"

func occupants(home *os.Root) (names []string, _ error) {
	entries, err := fs.ReadDir(home.FS(), ".")
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == unfinished || name == lostAndFound }), err
}
