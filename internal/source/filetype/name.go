// Package filetype tells what sort of file something is, from its name or its content.
package filetype

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"inquest/internal/text"
)

func base(name string) string { return strings.ToLower(path.Base(name)) }

func hasExtension(name, extensions string) bool {
	return text.OneOf(strings.TrimPrefix(path.Ext(base(name)), "."), extensions)
}

var (
	envFile      = regexp.MustCompile(`^\.env(?:$|[._-])|\.env$`)
	templateFile = regexp.MustCompile(`(?:^|[._-])(?:example|sample|template|tmpl|dist|defaults|schema)(?:$|[._-])`)
	secretData   = regexp.MustCompile(`^(?:secrets?|credentials|service[-_]?account.*|client_secret.*)\.(?:json|ya?ml|toml|ini)$`)
)

// IsTemplate reports whether the file is an example to be copied and filled in.
func IsTemplate(name string) bool { return templateFile.MatchString(base(name)) }

// IsSecret reports whether a file of this name exists to hold credentials. A template for one does not,
// and neither does source code, which must not be able to leave a review by its name.
func IsSecret(name string) bool {
	file := base(name)
	if IsTemplate(name) || IsSource(name) {
		return false
	}
	return envFile.MatchString(file) || secretData.MatchString(file) ||
		hasExtension(name, "pem key p12 pfx jks keystore ppk kdbx tfstate") ||
		text.OneOf(file, "id_rsa id_dsa id_ecdsa id_ed25519 .envrc .netrc _netrc .pgpass .pypirc .htpasswd .git-credentials credentials kubeconfig")
}

// MayBePublic reports whether a secret file's name is also common for files that hold none, such as a certificate.
func MayBePublic(name string) bool { return hasExtension(name, "pem envrc yaml yml") }

// IsLock reports whether the file is a package manager's lock file.
func IsLock(name string) bool {
	return hasExtension(name, "lock lockb lockfile") || text.OneOf(base(name),
		"go.sum go.work.sum package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json package.resolved .terraform.lock.hcl")
}

const sourceExtensions = "go py pyi js jsx mjs cjs ts tsx mts cts java kt kts scala groovy gradle rs c h cc cpp cxx hpp cs fs vb " +
	"swift m mm rb php pl pm lua r jl dart ex exs erl hs ml clj zig nim sol sh bash zsh fish ps1 psm1 bat cmd vbs " +
	"sql vue svelte tf proto ipynb"

// IsSource reports whether the file is a program's source.
func IsSource(name string) bool {
	return hasExtension(name, sourceExtensions) || text.OneOf(base(name), "makefile dockerfile")
}

// IsData reports whether the file is of a sort that holds records or output, and nothing that runs.
func IsData(name string) bool {
	return hasExtension(name, "csv tsv json jsonl ndjson geojson har xml svg log snap golden out dat po map") && !text.OneOf(base(name), "package.json pom.xml")
}

// IsProse reports whether the file is a document for people.
func IsProse(name string) bool { return hasExtension(name, "md mdx rst txt adoc") }

var testFile = regexp.MustCompile(`(?:^|/)(?:tests?|specs?|__tests__|testdata|fixtures)/|(?:^|/)test_|[._-](?:test|spec)\.|Tests?\.\w+$`)

// IsTest reports whether the file is a test or a test's data.
func IsTest(name string) bool { return testFile.MatchString(name) }

// VendorFolder gives the folder of other people's code that holds the file, or "".
func VendorFolder(name string) string {
	folders := strings.Split(path.Dir(name), "/")
	i := slices.IndexFunc(folders, func(folder string) bool {
		return text.OneOf(folder, "vendor node_modules third_party bower_components")
	})
	return strings.Join(folders[:i+1], "/")
}
