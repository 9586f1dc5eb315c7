package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"inquest/internal/source/git"
)

func (a *app) completeBranches(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	if files := cmd.Flags().Lookup("files"); files.Changed || cmd.ArgsLenAtDash() > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var names []string
	if repo, err := git.Open(cmd.Context(), a.dir, a.getenv); err == nil {
		refs, _ := repo.Branches(cmd.Context()) // a completion has nowhere to report a failure
		for _, ref := range slices.Sorted(maps.Keys(refs)) {
			names = append(names, strings.SplitN(ref, "/", 3)[2])
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

func (a *app) completePersonas(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	set, _, _ := a.loadPersonas(cmd.Context()) // a completion has nowhere to report a failure
	var names []string
	for _, p := range set.Sorted() {
		names = append(names, cobra.CompletionWithDesc(p.Name, p.Description))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func complete(cmd *cobra.Command, flag string, words ...string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
