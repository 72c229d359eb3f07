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
	"/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm/transparent_hugepage",
}

// etc is what they read in /etc, as globs. The rest often holds secrets, and a file's mode
// cannot tell which: a command can change that, if the gateway's user owns the file.
var etc = strings.Fields(`
	passwd group nsswitch.conf hosts host.conf hostname resolv.conf gai.conf protocols services
	ld.so.* ld-musl-* alternatives os-release *-release debian_version localtime timezone locale.* terminfo
	ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates* crypto-policies pki/ca-trust pki/tls/certs pki/tls/openssl.cnf
	mime.types magic fonts papersize xml sgml texmf groff ghostscript ImageMagick-* libreoffice matplotlibrc
	gitconfig gitattributes python3* perl php R java* mono`)

// etcFolder is a variable so that tests need not touch the real one.
var etcFolder = "/etc"

func systemRoots() []string {
	roots := slices.Clone(system)
	for _, glob := range etc {
		matches, _ := filepath.Glob(filepath.Join(etcFolder, glob)) // which fails only for a bad pattern
		roots = append(roots, matches...)
	}
	return mapped(roots, resolve)
}

// tree is a readable file or folder, less some of what is in it. No path has a link in it.
type tree struct {
	root   string
	except []string
}

func (t tree) holds(path string) bool { return within(path, t.root) && !within(path, t.except...) }

// trees returns what is readable. The user's home is left out of the system's
// folders, but the operator may grant it.
func (p Policy) trees() (trees []tree) {
	hidden, roots := mapped(p.Hidden, resolve), systemRoots()
	except := slices.Clone(hidden)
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
