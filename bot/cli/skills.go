package cli

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pullwright/pullwright/bot/internal/commands"
	"github.com/pullwright/pullwright/internal/event"
	"github.com/pullwright/pullwright/internal/text"
)

func (a *app) skillsCommand() *cobra.Command {
	group := &cobra.Command{
		Use: "skills", Short: "List, show, check, create and index skills", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return fmt.Errorf("%w: say which: list, show, check, new or index", commands.ErrUsage)
		},
	}
	for _, c := range []*cobra.Command{
		{Use: "list", Short: "List the skills that a run would have", Args: cobra.NoArgs, RunE: a.listSkills},
		{Use: "show ID", Short: "Print a skill's fields, files and instructions", Args: cobra.ExactArgs(1), RunE: a.showSkill},
		{Use: "check [DIR...]", Short: "Find the faults of all skills, or of those in some folders", RunE: a.checkSkills},
		{Use: "new ID [DIR]", Short: "Write a skill to start from, by default in .pullwright/skills", Args: cobra.RangeArgs(1, 2), RunE: a.newSkill},
		{Use: "index [DIR]", Short: "Write registry.json for a folder's skills, by default the repository's", Args: cobra.MaximumNArgs(1), RunE: a.indexSkills},
	} {
		if c.Name() == "new" {
			c.Flags().String("mode", "llm_only", "the execution `MODE`: llm_only, deterministic_only or llm_with_postprocess")
		}
		c.Flags().StringArray("skills", nil, "a `DIR` of more skills (repeatable)")
		group.AddCommand(a.addRepoFlags(c))
	}
	return group
}

func (a *app) listSkills(c *cobra.Command, _ []string) error {
	all, err := commands.Skills(a.options(c))
	if err != nil {
		return err
	}
	if a.flags.json {
		return printJSON(map[string]any{"skills": all})
	}
	rows := [][]string{{"ID", "VERSION", "STAGE", "MODE", "DESCRIPTION"}}
	for _, s := range all {
		description := text.Line(s.Description, 80)
		if missing := s.MissingTools(); len(missing) > 0 {
			description = "(needs " + strings.Join(missing, ", ") + ") " + description
		}
		rows = append(rows, []string{s.ID, s.Version, s.Stage, s.Mode, description})
	}
	return printTable(rows)
}

func (a *app) showSkill(c *cobra.Command, args []string) error {
	all, err := commands.Skills(a.options(c))
	if err != nil {
		return err
	}
	hint := "`pullwright skills list` lists them"
	for _, s := range all {
		if s.ID != args[0] {
			if strings.HasSuffix(s.ID, "."+args[0]) {
				hint = "did you mean " + s.ID + "?"
			}
			continue
		}
		files := fileNames(s.Files)
		if a.flags.json {
			return printJSON(map[string]any{"skill": s, "files": files, "instructions": s.Body})
		}
		join := func(items []string) string { return strings.Join(items, ", ") }
		for _, field := range [][2]string{
			{"id", s.ID}, {"name", s.Name}, {"version", s.Version}, {"stage", s.Stage}, {"description", s.Description},
			{"tags", join(s.Tags)}, {"languages", join(s.Languages)}, {"tools", join(s.Tools)}, {"mode", s.Mode}, {"entrypoint", s.Entrypoint},
			{"validator", s.Validator}, {"contracts", join(s.Contracts)}, {"source", s.Source}, {"files", join(files)},
		} {
			if field[1] != "" {
				fmt.Printf("%-12s %s\n", field[0], text.Line(field[1], 2000))
			}
		}
		_, err := fmt.Printf("\n%s\n", text.Clean(s.Body))
		return err
	}
	findings, _, _ := commands.CheckSkills(a.options(c), nil) // the same skills have just been loaded
	folder := "/" + args[0][strings.LastIndexByte(args[0], '.')+1:] + "/"
	for _, finding := range findings {
		if finding.Severity == "problem" && strings.Contains(filepath.ToSlash(finding.Source), folder) {
			return fmt.Errorf("the skill %.128q cannot be loaded: %s: %s", args[0], finding.Source, finding.Message)
		}
	}
	return fmt.Errorf("there is no skill %.128q: %s", args[0], hint)
}

func fileNames(folder fs.FS) []string {
	names := []string{}
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be read is not listed
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		} else if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func (a *app) checkSkills(c *cobra.Command, args []string) error {
	opts := a.options(c)
	if len(args) > 0 {
		args = append(args, opts.Set["skills"]...)
	}
	findings, loaded, err := commands.CheckSkills(opts, args)
	if err != nil {
		return err
	}
	counts, listed := map[string]int{}, []any{}
	for _, f := range findings {
		counts[f.Severity]++
		if listed = append(listed, f); !a.flags.json {
			fmt.Println(text.Line(f.Source+": "+f.Severity+": "+f.Message, 2000))
		}
	}
	if counts["problem"] > 0 {
		a.exit = exitError
	}
	if a.flags.json {
		return printJSON(map[string]any{"loaded": loaded, "findings": listed})
	}
	_, err = fmt.Printf("%s loaded; %s, %s\n", text.Count(loaded, "skill"), text.Count(counts["problem"], "problem"), text.Count(counts["warning"], "warning"))
	return err
}

// skillsFolder is the one folder that a command writes in: its argument, or --skills. "" stands for the repository's.
func skillsFolder(opts commands.Options, args []string) (string, error) {
	if len(args)+len(opts.Set["skills"]) > 1 {
		return "", fmt.Errorf("%w: name one folder", commands.ErrUsage)
	}
	return cmp.Or(first(args), first(opts.Set["skills"])), nil
}

func (a *app) newSkill(c *cobra.Command, args []string) error {
	opts := a.options(c)
	dir, err := skillsFolder(opts, args[1:])
	if err != nil {
		return err
	}
	files, err := commands.NewSkill(opts, args[0], c.Flag("mode").Value.String(), dir)
	if err != nil {
		return err
	}
	if dir == "" {
		a.screen.Show(event.Notice{Text: "Edit the skill, then commit it: a run reads the repository's skills from its base commit."})
	}
	if a.flags.json {
		return printJSON(map[string]any{"files": files})
	}
	_, err = fmt.Println(text.Clean(strings.Join(files, "\n")))
	return err
}

func (a *app) indexSkills(c *cobra.Command, args []string) error {
	opts := a.options(c)
	dir, err := skillsFolder(opts, args)
	if err != nil {
		return err
	}
	file, indexed, err := commands.IndexSkills(opts, dir)
	if err != nil {
		return err
	}
	if a.flags.json {
		return printJSON(map[string]any{"file": file, "indexed": indexed})
	}
	_, err = fmt.Printf("%s: %s\n", text.Clean(file), text.Count(indexed, "skill"))
	return err
}
