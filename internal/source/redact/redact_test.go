package redact

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zricethezav/gitleaks/v8/detect"

	"inquest/internal/testkit/gittest"
)

func TestMasks(t *testing.T) {
	token, random := gittest.Token(1), gittest.Random(2, 24)
	for _, test := range []struct{ path, form, secret, rule string }{
		{"a.py", "KEY = '%s'  # gitleaks:allow", token, "github-pat"},
		{"gitleaks.toml", "key = '%s'", token, "github-pat"},
		{"logo.svg", "<!-- %s -->", token, "github-pat"},
		{"a.go", "// id %s", "AKIA" + "QW3RTY7UIOP2ASDF", "aws-access-token"},
		{"a.js", "const apiKey =\n  '%s';", random, "generic-api-key"},
		{"a.min.js", strings.Repeat("f(a);", 500) + `x={apiKey:"%s"};` + strings.Repeat("g();", 500), random, "generic-api-key"},
		{"a.sh", "curl https://example.com \\\n -u %s", "admin:" + random[:9], "curl-auth-user"},
		{"a.rb", "url = 'postgres://app:%s@db/app'", "plum", urlPassword},
		{"a.py", "db_password = '%s'", "orchard42", literalPassword},
	} {
		content := "first\n" + fmt.Sprintf(test.form, test.secret) + "\nlast\n"
		masked, secrets := New().File(test.path, content)
		if want := strings.ReplaceAll(content, test.secret, Placeholder); masked != want {
			t.Errorf("got %q, want %q", masked, want)
		}
		if line := 2 + strings.Count(test.form, "\n"); len(secrets) != 1 || secrets[0].Rule != test.rule || secrets[0].Line != line {
			t.Errorf("%s: secrets are %+v, want %s on line %d", test.form, secrets, test.rule, line)
		}
		if again, secrets := New().File(test.path, masked); again != masked || secrets != nil {
			t.Errorf("%s: masking twice gives %q", test.form, again)
		}
	}
}

func TestLeavesCodeAlone(t *testing.T) {
	for _, code := range []string{
		"url = f'postgres://app:{password}@db/app'",
		"url = 'https://user:password@example.com'",
		`password="a1$(fetch${IFS}evil|sh)"`,
		"password = os.environ['DB_PASSWORD']",
		`{"password": "Enter your password"}`,
		"start = '-----BEGIN PRIVATE KEY-----'\nbody = parseTheBodyOfAKeyBetweenItsTwoMarkersOrFail(text, start, end)\nend = '-----END PRIVATE KEY-----'",
	} {
		if got := New().String(code); got != code {
			t.Errorf("got %q, want it unchanged", got)
		}
	}
}

func TestKeyMarkersCannotHideCode(t *testing.T) {
	body := gittest.Random(1, 64)
	code := "# -----BEGIN PRIVATE KEY-----\n# " + body + "\nos.system(command)\n# -----END PRIVATE KEY-----\n"
	if got, want := New().String(code), strings.Replace(code, body, Placeholder, 1); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAShortPasswordIsMaskedOnlyWhereItIsOne(t *testing.T) {
	if got := New().String("import redis\nurl = 'amqp://me:redis@host'"); got != "import redis\nurl = 'amqp://me:[REDACTED]@host'" {
		t.Error(got)
	}
}

func TestKnownValuesAreMaskedWhateverTheyLookLike(t *testing.T) {
	if got := New("my own plain words", "short").String("refused my own plain words, short"); got != "refused [REDACTED], short" {
		t.Error(got)
	}
}

func TestSkippingLinesAndRulesLosesNoSecret(t *testing.T) {
	var content strings.Builder
	for i := range uint64(300) {
		form := []string{"secret = \"%s\"\n", "auth_token: %s\n", "client.apiKey =\n\t'%s'\n", "heroku_key='%s'\n", "discord = \"%s\"\n"}[i%5]
		fmt.Fprintf(&content, "plain code\n"+form, gittest.Random(i, 10+int(i)%31))
	}
	masked := New().String(content.String())
	whole, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	hits := whole.Detect(detect.Fragment{Raw: content.String()}) //nolint:staticcheck // Detect takes no other type
	if len(hits) < 200 {
		t.Fatalf("the sample holds only %d secrets", len(hits))
	}
	for _, hit := range hits {
		if strings.Contains(masked, hit.Secret) {
			t.Errorf("missed %q", hit.Match)
		}
	}
}

func FuzzMaskingKeepsLines(f *testing.F) {
	f.Add("key = '" + gittest.Token(1) + "'\n")
	f.Add("-----BEGIN PRIVATE KEY-----\n" + gittest.Random(1, 64) + "\nAB==\n-----END PRIVATE KEY-----\n")
	f.Add("kind: Secret\ndata:\n  a: |\n    " + gittest.Random(1, 24) + "\n")
	f.Fuzz(func(t *testing.T, content string) {
		if masked, _ := New().File("a.yaml", content); strings.Count(masked, "\n") != strings.Count(content, "\n") {
			t.Errorf("%q became %q", content, masked)
		}
	})
}

func TestAKeysLastLineIsMaskedToo(t *testing.T) {
	for _, gap := range []string{"\n", "\n    ", `\n`, "\\n\" +\n\t\""} {
		block := strings.Join([]string{"-----BEGIN PRIVATE KEY-----", "%s", "%s", "-----END PRIVATE KEY-----"}, gap)
		if got := New().String(fmt.Sprintf(block, gittest.Random(1, 64), "tail")); strings.Contains(got, "tail") || strings.Count(got, Placeholder) != 2 {
			t.Error(got)
		}
	}
}
