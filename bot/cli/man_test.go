package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func manOf(t *testing.T, root *cobra.Command) string {
	t.Helper()
	var page strings.Builder
	if err := writeMan(&page, root); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestManHasEveryCommandAndFlag(t *testing.T) {
	root := (&app{}).rootCommand()
	page := manOf(t, root)
	for _, c := range subcommands(root) {
		if c.Parent().Name() == "completion" {
			continue
		}
		_, section, found := strings.Cut(page, `.SS "`+roff(c.Parent().CommandPath()+" "+c.Use)+`"`)
		if !found {
			t.Errorf("no section for %s", c.CommandPath())
		}
		section, _, _ = strings.Cut(section, "\n.S")
		c.Flags().VisitAll(func(f *pflag.Flag) {
			_, usage := pflag.UnquoteUsage(f)
			if !f.Hidden && (!strings.Contains(section, roff("--"+f.Name)+`\fR`) || !strings.Contains(page, roff(usage))) {
				t.Errorf("%s lacks --%s", c.CommandPath(), f.Name)
			}
		})
	}
}

func TestManKeepsHelpAsText(t *testing.T) {
	root := &cobra.Command{Use: "pullwright"}
	root.AddCommand(&cobra.Command{Use: "x", Long: ".hidden is read\n.so is\n'a' \\n --b", Run: func(*cobra.Command, []string) {}})
	if page, want := manOf(t, root), "\n\\&.hidden is read\n\\&.so is\n\\(aqa\\(aq \\en \\-\\-b\n"; !strings.Contains(page, want) {
		t.Errorf("no %q in:\n%s", want, page)
	}
}
