package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// system is what ordinary programs read. Landlock itself keeps the environment,
// memory and open files of outside processes closed, although /proc is here.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/opt", "/nix/store", "/proc",
	"/etc", "/etc/resolv.conf", // often a link into /run
	"/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm/transparent_hugepage",
}

// tree is a readable file or folder, less some of what is in it. No path has a link in it.
type tree struct {
	root   string
	except []string
}

func (t tree) holds(path string) bool { return within(path, t.root) && !within(path, t.except...) }

// trees returns what is readable. The user's home and the private paths are left
// out of the system's folders, but the operator may grant them.
func (p Policy) trees(private []string) (trees []tree) {
	hidden, roots := mapped(p.Hidden, resolve), mapped(system, resolve)
	except := slices.Concat(hidden, private)
	if home, err := os.UserHomeDir(); err == nil {
		home = resolve(home)
		// A service account's home may be / or /usr/sbin.
		if !slices.ContainsFunc(roots, func(root string) bool { return within(root, home) }) {
			except = append(except, home)
		}
	}
	for _, root := range roots {
		trees = append(trees, tree{root, except})
	}
	for _, root := range p.Read {
		trees = append(trees, tree{resolve(expand(root)), hidden})
	}
	for _, root := range mapped(p.Shown, resolve) {
		trees = append(trees, tree{root, slices.DeleteFunc(slices.Clone(hidden), func(path string) bool { return path != root && within(root, path) })})
	}
	return trees
}

// within reports whether path is one of the roots, or below one.
func within(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, below := strings.CutPrefix(path, strings.TrimSuffix(root, separator))
		return below && (rest == "" || strings.HasPrefix(rest, separator))
	})
}

const separator = string(filepath.Separator)

// resolve makes path absolute, and follows its links as far as it exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func mapped(paths []string, change func(string) string) []string {
	changed := make([]string, len(paths))
	for i, path := range paths {
		changed[i] = change(path)
	}
	return changed
}
